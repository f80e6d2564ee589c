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
