# OpenShift 4.6: what changed since 4.5.

installer:
  ignitionVersion: 3.1.0
  noProxy: {keepWildcard: true}
inputs:
  generatedCloudConfig: both
server:
  # These two came with 4.7 and were backported.
  preferSpec: true
  encapsulated: requested
  ignitionVersions: [2.2.0, 3.1.0]
  pivotFile: false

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

operator:
  status:
    listOutdatedPools: true
    relatedObjects:
      - namespaces/openshift-machine-config-operator
      - machineconfigpools.machineconfiguration.openshift.io
      - controllerconfigs.machineconfiguration.openshift.io
      - kubeletconfigs.machineconfiguration.openshift.io
      - containerruntimeconfigs.machineconfiguration.openshift.io
      - machineconfigs.machineconfiguration.openshift.io
      - nodes
  messages:
    summaryAfter: all
  render:
    checkOperatorVersion: true
  rollout:
    targetLog: "Pool {pool}: Setting node {node} target to {target}"
    event: true

node:
  os: {kubelet: v1.19.0}
  firstBoot:
    command: release
    steps: [store-config, os-image, kernel-args, tuning-file, record-pending]
  startup: {forceUpdates: true}
  update:
    steps: [drain, write-files, ssh-keys, store-config, os-image, kernel-args, tuning-file, record-pending]
    drain: one-hour
  kernelArgs: {strategy: replace, split: true}
  messages:
    validationDetail: true
    diskOverride: Disk currentConfig %s overrides node's currentConfig annotation %s
