render:
  reconcilable: {sameIgnitionVersion: false}
