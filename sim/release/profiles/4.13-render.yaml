render:
  reconcilable: {newestIgnition: 3.4.0, allowsPassword: true}
