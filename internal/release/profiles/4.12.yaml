# OpenShift 4.12: what changed since 4.11.

installer:
  fields: [proxy, additionalTrustBundle, imageContentSources, fips, featureSet, additionalTrustBundlePolicy]
  networkType: OVNKubernetes
  noProxy: {azureEndpoints: true}
network:
  noProxy: {azureEndpoints: true}

render:
  templates:
    proxyDropins: [crio, kubelet, pivot, rpm-ostreed]
    resolverScript: true
    statusFrequency: true
    externalCloud: [openstack]
  gates:
    default: {CSIMigrationAWS: null, CSIMigrationGCE: null, PodSecurity: null}
    retired: [IPv6DualStackNoUpgrade]
    sets:
      IPv6DualStackNoUpgrade: null
      TechPreviewNoUpgrade:
        CGroupsV2: true
        CSIMigrationAWS: null
        CSIMigrationGCE: null
        Crun: true
        InsightsConfigAPI: true
  nodeConfig:
    whenAbsent: null
    gatesApplyItToAllPools: true
    cgroups: techPreview
    cgroupsInBootstrapKubeletConfig: true
    cgroupArguments:
      v1: [systemd.unified_cgroup_hierarchy=0, systemd.legacy_systemd_cgroup_controller=1]
      v2: [systemd.unified_cgroup_hierarchy=1, cgroup_no_v1="all", psi=1]
  merge:
    fields: [kernelArguments, fips, kernelType, extensions, baseOSExtensionsContainerImage]
    dedupesKernelArguments: true
    defaultsOverwrite: true
    osImageOverride: true
  reconcilable: {refusesForceFile: true}

operator:
  status:
    availableReason: true
  messages:
    unavailable: "Cluster not available for {versions}: {error}"
  rollout:
    refreshMessages: true

node:
  os: {kubelet: v1.25.0, bootsContainers: true}
  firstBoot: {replacesOldOS: true}
  messages: {osCommit: true}
