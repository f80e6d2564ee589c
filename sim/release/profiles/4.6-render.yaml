render:
  templates:
    proxyDropins: [crio, kubelet, pivot]
    daemonPull: true
    networkUnits: true
    apiServerWatcher: true
  producers:
    registries: {bootstrapIgnores: []}
    namesHavePoolUID: false
  gates:
    default: {APIPriorityAndFairness: true}
    sets:
      IPv6DualStackNoUpgrade: {IPv6DualStack: true}
    # So that the dual-stack set yields no config that bootstrap lacks.
    leftOutOfSets: [IPv6DualStack]
  pools: {nameLabel: true}
  merge:
    ignition: 3.1.0
    newestIgnition: 3.1.0
    triesSpec3First: true
    fields: [kernelArguments, fips, kernelType, extensions]
    # 4.6 and 4.7 were built with the one yaml.v2 version that does not fold.
    foldsLongLines: false
    fips: untilRealtime
  reconcilable:
    newestIgnition: 3.1.0
    fipsMessage: detected change to FIPS flag; refusing to modify FIPS on a running cluster
