# OpenShift 4.2: what changed since 4.1.

installer:
  fields: [proxy, additionalTrustBundle, imageContentSources]
  noProxy:
    clusterSuffixes: true
    machineNetwork: everywhere
    awsNodeDomain: true
    gcpMetadataNames: true
    externalAPI: false
network:
  noProxy:
    clusterSuffixes: true
    machineNetwork: everywhere
    awsNodeDomain: true
    gcpMetadataNames: true
    externalAPI: false
server:
  encapsulated: rendered

render:
  templates:
    proxy: files
    proxyDropins: [crio, kubelet, pivot, machine-config-daemon-host]
    trustBundle: true
    keepalived: true
  producers:
    registries: {runs: both, reads: [Image, ImageContentSourcePolicy], bootstrapIgnores: [Image]}
  gates:
    sets:
      TechPreviewNoUpgrade: {CSIBlockVolume: null}
  pools: {builtInLabel: true}
  merge:
    fields: [kernelArguments, fips]
  reconcilable: {checksFirstUser: false}

operator:
  sync:
    notUpdated: [additionalTrustBundle]
  status:
    upgradeable: always
    relatedObjects:
      - namespaces/openshift-machine-config-operator
      - machineconfigpools.machineconfiguration.openshift.io/master
      - machineconfigpools.machineconfiguration.openshift.io/worker
      - controllerconfigs.machineconfiguration.openshift.io/machine-config-controller
  messages:
    poolUpdating: "{updated} (ready {ready}) out of {total} nodes are updating to latest configuration {target}"
    poolRenderFailed: "pool is degraded because rendering fails with {reason}: {message}"
    summaryAfter: emptyStatus
  rollout:
    protectQuorum: true
    textInReason: false

node:
  os: {kubelet: v1.14.0}
  update:
    steps: [drain, write-files, ssh-keys, store-config, kernel-args, os-image, tuning-file, record-pending]
