render:
  reconcilable: {newestIgnition: 2.2.0, sameIgnitionVersion: true, checksFirstUser: true, fips: mayChange, fipsMessage: detected change to FIPS flag. Refusing to modify FIPS on a running cluster}
