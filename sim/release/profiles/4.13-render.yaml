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
