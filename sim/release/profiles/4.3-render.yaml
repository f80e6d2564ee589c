render:
  templates: {cloudCA: true}
  gates:
    default:
      ExperimentalCriticalPodAnnotation: null
      LegacyNodeRoleBehavior: false
      LocalStorageCapacityIsolation: null
      NodeDisruptionExclusion: true
      ServiceNodeExclusion: true
    sets:
      LatencySensitive: {TopologyManager: true}
    custom: true
  reconcilable: {fips: matchesHost}
