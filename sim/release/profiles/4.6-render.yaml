render:
  reconcilable: {newestIgnition: 3.1.0, fipsMessage: detected change to FIPS flag; refusing to modify FIPS on a running cluster}
