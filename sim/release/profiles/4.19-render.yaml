render:
  reconcilable: {newestIgnition: 3.5.0}
