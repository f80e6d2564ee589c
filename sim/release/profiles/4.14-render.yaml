render:
  reconcilable: {keepsCoreUser: false}
