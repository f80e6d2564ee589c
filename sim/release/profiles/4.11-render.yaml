render:
  producers:
    featureGate: {reads: [FeatureGate, Node.config], doesNotWatch: [Node.config]}
    nodeConfig: {runs: both, reads: [Node.config, FeatureGate]}
    kubeletConfig: {reads: [KubeletConfig, FeatureGate, Node.config]}
  gates:
    default:
      CSIMigrationAzureDisk: null
      CSIMigrationOpenStack: null
      LegacyNodeRoleBehavior: null
      NodeDisruptionExclusion: null
      ServiceNodeExclusion: null
      SupportPodPidsLimit: null
    sets:
      TechPreviewNoUpgrade:
        CSIDriverAzureDisk: null
        CSIDriverAzureFile: null
        CSIDriverVSphere: null
        CSIMigrationAzureDisk: null
        CSIMigrationOpenStack: null
        InsightsOperatorPullingSCA: null
  nodeConfig:
    whenAbsent: {cgroupMode: v1, workerLatencyProfile: Default}
  merge:
    tolerates: [unitPathConflict, emptyLink]
