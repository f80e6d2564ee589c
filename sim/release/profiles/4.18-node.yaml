node:
  kernelArgs: {deleteIfPresent: true}
  messages: {osCommit: false}
