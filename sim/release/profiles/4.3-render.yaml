render:
  reconcilable: {fips: matchesHost}
