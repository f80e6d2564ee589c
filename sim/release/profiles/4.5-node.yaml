node:
  os: {deletesAndAppends: true, appendsLast: true, deletesBareKey: true}
  firstBoot: {resumes: true}
