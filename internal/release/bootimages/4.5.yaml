os: {deletesAndAppends: true, appendsLast: true, deletesBareKey: true}
