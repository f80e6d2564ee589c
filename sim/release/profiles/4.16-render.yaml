render:
  templates: {defaultGates: false, externalCloudByGate: false}
  producers:
    template: {reads: [Secret]}
  gates:
    default: {DisableKubeletCloudCredentialProviders: true, KMSv1: true, OpenShiftPodSecurityAdmission: true}
    sets:
      DevPreviewNoUpgrade: {DynamicResourceAllocation: true, MaxUnavailableStatefulSet: true, NodeSwap: true}
      TechPreviewNoUpgrade: {OpenShiftPodSecurityAdmission: null}
    skip: never
  nodeConfig:
    cgroupArguments:
      v2: [systemd.unified_cgroup_hierarchy=1, cgroup_no_v1="all", psi=0]
  merge:
    extensions: [ipsec, kerberos, kernel-devel, sandboxed-containers, usbguard, wasm]
  reconcilable: {fips: matchesHostAndConfig, namesConfigs: true}
