render:
  reconcilable: {checksFirstUser: false}
