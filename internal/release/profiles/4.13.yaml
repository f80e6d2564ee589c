# OpenShift 4.13: what changed since 4.12.

installer:
  fields: [proxy, additionalTrustBundle, imageContentSources, fips, featureSet, additionalTrustBundlePolicy, cpuPartitioningMode]
inputs:
  kubeCA: {switch: afterBringUp}
  ipv6Primary: true
server:
  ignitionVersions: [2.2.0, 3.1.0, 3.2.0, 3.3.0, 3.4.0]

render:
  templates:
    externalCloud: [openstack, vsphere]
  producers:
    registries:
      reads: [Image, ImageContentSourcePolicy, ImageDigestMirrorSet, ImageTagMirrorSet]
  gates:
    default: {CSIMigrationAzureFile: null, CSIMigrationvSphere: null, RetroactiveDefaultStorageClass: false}
    sets:
      TechPreviewNoUpgrade:
        CGroupsV2: null
        CSIMigrationAzureFile: null
        CSIMigrationvSphere: null
        Crun: null
        DynamicResourceAllocation: true
        MatchLabelKeysInPodTopologySpread: true
        OpenShiftPodSecurityAdmission: true
        PDBUnhealthyPodEvictionPolicy: true
        RetroactiveDefaultStorageClass: true
  nodeConfig: {assumedAtBootstrap: true, cgroups: always, defaultCgroupMode: v1}
  merge:
    newestIgnition: 3.4.0
    triesSpec3First: false
    tolerates: []
  reconcilable: {newestIgnition: 3.4.0, allowsPassword: true}

node:
  os: {kubelet: v1.26.0, sshKeyFragments: true}
  validation:
    exempt: [/etc/kubernetes/kubelet-ca.crt]
  update: {discardsStaged: true}
  certificates: {kubeletCA: true}
