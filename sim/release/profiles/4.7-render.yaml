render:
  reconcilable: {newestIgnition: 3.2.0, checksFirstUser: true, keepsCoreUser: true}
