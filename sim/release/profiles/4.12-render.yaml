render:
  reconcilable: {refusesForceFile: true}
