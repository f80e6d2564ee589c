node:
  firstBoot: {replacesOldOS: true}
  messages: {osCommit: true}
