render:
  reconcilable: {fips: matchesHostAndConfig, namesConfigs: true}
