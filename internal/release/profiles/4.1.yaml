# OpenShift 4.1: the base that every later profile is a delta on.

installer:
  fields: []
  ignitionVersion: 2.2.0
  networkType: OpenShiftSDN
  noHyperthreadingArguments: [nosmt]
  # Proxies came with 4.2. These are the rules that its development began with.
  noProxy:
    machineNetwork: nowhere
    metadataAddress: cloudsAndBareMetal
    externalAPI: true
    etcdHosts: true
  emptyObjects: [APIServer/cluster, FeatureGate/cluster, Image/cluster]
network:
  noProxy:
    machineNetwork: clouds
    metadataAddress: clouds
    externalAPI: true
    etcdHosts: true
    keepWildcard: true
inputs:
  kubeCA: {writer: bootstrap, switch: never, inRootCA: true}
  generatedCloudConfig: nowhere
server:
  encapsulated: omitted
  pivotFile: true

render:
  templates:
    proxy: none
    compactsPullSecret: true
    rootCA: true
    etcdRootCA: true
    kubeletCA: true
    defaultGates: true
    tls: none
    cloudConfigFlag: [azure, openstack]
  producers:
    template: {runs: both, reads: [Secret]}
    registries: {runs: cluster, reads: [Image]}
    containerRuntime: {runs: cluster, reads: [ContainerRuntimeConfig]}
    featureGate: {runs: cluster, reads: [FeatureGate]}
    nodeConfig: {runs: nowhere}
    kubeletConfig: {runs: cluster, reads: [KubeletConfig, FeatureGate]}
    namesHavePoolUID: true
    setsFileMode: true
  gates:
    default:
      ExperimentalCriticalPodAnnotation: true
      LocalStorageCapacityIsolation: false
      RotateKubeletServerCertificate: true
      SupportPodPidsLimit: true
    sets:
      TechPreviewNoUpgrade: {CSIBlockVolume: true}
    skip: equalsTemplate
  nodeConfig: {cgroups: never}
  merge:
    ignition: 2.2.0
    newestIgnition: 2.2.0
    typedIgnition: true
    foldsLongLines: true
    fips: afterFirst
    tolerates: [specialModes, unitPathConflict, emptyRAID, emptyLink]
  reconcilable:
    newestIgnition: 2.2.0
    sameIgnitionVersion: true
    checksFirstUser: true
    fips: mayChange
    fipsMessage: detected change to FIPS flag. Refusing to modify FIPS on a running cluster

operator:
  sync:
    notUpdated: []
    anyDegradedPoolBlocks: false
    checkRelease: false
    timeoutPerNode: false
  status:
    precreated: false
    unavailable: anyFailure
    availableReason: false
    upgradeable: unset
    clearDegradedEarly: false
    listOutdatedPools: false
    relatedObjects: [namespaces/openshift-machine-config-operator]
  messages:
    available: "Cluster has deployed {version}"
    unavailable: "Cluster not available for {version}"
    timeout: "timed out waiting for the condition during {wait}: {error}"
    poolOutdated: "pool {pool} has not progressed to latest configuration: {why}, retrying"
    poolDegraded: "error pool {pool} is not ready, retrying. Status: (pool degraded: {isDegraded} total: {total}, ready {ready}, updated: {updated}, unavailable: {unavailable})"
    poolNotReady: "error pool {pool} is not ready, retrying. Status: (pool degraded: {isDegraded} total: {total}, ready {ready}, updated: {updated}, unavailable: {unavailable})"
    poolPaused: ""
    poolUpdating: "{updated} (ready {ready}) out of {total} nodes are updating to latest configuration {current}"
    poolRenderFailed: "pool is degraded because rendering fails with {reason}"
    summaryAfter: none
  producers:
    removeOutdated: false
  render:
    waitForTemplates: true
    checkOperatorVersion: false
    checkControllerVersion: false
    checkReconcilable: false
    regenerateDeleted: true
    event: false
  rollout:
    masterKeepsCustomNodes: false
    protectQuorum: false
    orderByZone: false
    taint: false
    targetLog: "Setting node {node} to desired config {target}"
    event: false
    textInReason: true
    reportPause: false
    refreshMessages: false
    degradedMessage: false

node:
  os:
    kubelet: v1.13.0
    deletesAndAppends: false
    appendsLast: false
    deletesBareKey: false
    deletesIfPresent: false
    understandsQuotes: false
    bootsContainers: false
    sshKeyFragments: false
  firstBoot:
    command: pivot
    steps: []
    countsRunningArgs: false
    resumes: false
    replacesOldOS: false
  startup:
    bootstrapPivot: true
    trustsDisk: true
    recoversAnnotation: true
    forceUpdates: false
    doneBeforeUncordon: true
  validation:
    kernelArgs: false
    decompresses: true
    enablement: false
    exempt: []
    driftMonitor: false
    preflight: none
  update:
    # MachineConfigs have no kernel arguments yet, and the drain comes last.
    steps: [write-files, ssh-keys, store-config, os-image, tuning-file, record-pending, drain]
    drain: five-tries
    withoutReboot: {}
    writesUnits: all
    discardsStaged: false
    clearsSSHKeys: false
    syncsWhileRebooting: false
  kernelArgs:
    strategy: difference
    split: false
    shuffled: false
    deleteIfPresent: false
    tunable: [nosmt]
  certificates:
    kubeletCA: false
    cloudCA: false
    finalNewline: false
  messages:
    reason: true
    missingConfig: not-found
    validationDetail: false
    osCommit: false
    toolOutput: false
    transitions: false
    unreconcilableSuffix: ": unreconcilable"
    missingArgs: Missing expected kernel arguments
    diskOverride: Disk currentConfig %s overrides node annotation %s
    completed: completed update for config %s
