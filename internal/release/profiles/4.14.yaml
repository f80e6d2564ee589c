# OpenShift 4.14: what changed since 4.13.

installer:
  fields: [proxy, additionalTrustBundle, imageContentSources, fips, featureSet, additionalTrustBundlePolicy, cpuPartitioningMode,
    imageDigestSources, featureGates]
  alwaysWritesFeatureGate: true
  oneContentSourcePolicy: true
  dualStackArguments: ["ip=dhcp,dhcp6"]
inputs:
  registryCAs: true
server:
  certificates: true

render:
  templates:
    kubeletCA: false
    cloudCA: false
    externalCloud: [aws, azure, openstack, vsphere]
  producers:
    featureGate: {doesNotWatch: []}
  # From here on a release has dozens of gates, most of them for operators. These are a selection.
  gates:
    default:
      APIPriorityAndFairness: null
      CloudDualStackNodeIPs: true
      DownwardAPIHugePages: null
      ExternalCloudProviderAzure: true
      OpenShiftPodSecurityAdmission: true
      RotateKubeletServerCertificate: null
    retired: [IPv6DualStackNoUpgrade, LatencySensitive]
    sets:
      LatencySensitive: null
      TechPreviewNoUpgrade:
        BuildCSIVolumes: null
        CSIDriverSharedResource: null
        EventedPLEG: false
        InsightsConfigAPI: null
        MachineAPIProviderOpenStack: null
        MatchLabelKeysInPodTopologySpread: null
        MaxUnavailableStatefulSet: true
        OpenShiftPodSecurityAdmission: null
    fromStatus: true
  nodeConfig: {gatesApplyItToAllPools: false, cgroupsInBootstrapKubeletConfig: false, defaultCgroupMode: v2}
  merge: {ignition: 3.4.0, dedupesKernelArguments: false}
  reconcilable: {keepsCoreUser: false}

operator:
  sync:
    timeoutPerNode: true
  messages:
    timeout: "error during {wait}: [context deadline exceeded, {error}]"
    poolOutdated: "MachineConfigPool {pool} has not progressed to latest configuration: {why}, retrying"
    poolDegraded: "error MachineConfigPool {pool} is not ready, retrying. Status: (pool degraded: {isDegraded} total: {total}, ready {ready}, updated: {updated}, unavailable: {unavailable})"
    poolNotReady: "error required MachineConfigPool {pool} is not ready, retrying. Status: (total: {total}, ready {ready}, updated: {updated}, unavailable: {unavailable}, degraded: {degraded})"
    poolPaused: "error required MachineConfigPool {pool} is paused and cannot sync until it is unpaused"
  rollout:
    masterKeepsCustomNodes: true

node:
  os: {kubelet: v1.27.0}
  firstBoot:
    steps: [os-image, kernel-args, tuning-file, store-config]
  validation:
    exempt: [/etc/kubernetes/kubelet-ca.crt, /etc/kubernetes/static-pod-resources/configmaps/cloud-config/ca-bundle.pem]
  update:
    steps: [drain, write-files, ssh-keys, os-image, kernel-args, tuning-file, store-config]
    clearsSSHKeys: true
  certificates: {cloudCA: true, finalNewline: true}
  messages:
    missingArgs: missing expected kernel arguments
    diskOverride: Disk currentConfig %q overrides node's currentConfig annotation %q
