# OpenShift 4.11: what changed since 4.10.

installer:
  emptyObjects:
    - APIServer/cluster
    - ConfigMap/openshift-config-managed/admin-gates
    - FeatureGate/cluster
    - Image/cluster
    - Node.config/cluster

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

operator:
  messages:
    timeout: "error during {wait}: [timed out waiting for the condition, {error}]"
    poolPaused: "Required MachineConfigPool '{pool}' is paused and can not sync until it is unpaused"
  producers:
    removeOutdated: true
  rollout:
    orderByZone: true

node:
  os: {kubelet: v1.24.0, deletesIfPresent: true}
  validation: {kernelArgs: true}
  update: {drain: controller}
  messages: {transitions: true, unreconcilableSuffix: ""}
