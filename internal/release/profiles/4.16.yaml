# OpenShift 4.16: what changed since 4.15.

installer:
  noHyperthreadingArguments: [nosmt, smt-enabled=off]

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

operator:
  status:
    unavailable: never
    upgradeable: unlessDegraded
  render:
    checkReconcilable: true

node:
  os: {kubelet: v1.29.0}
  update:
    withoutReboot:
      /etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt: restart-crio
      /etc/containers/registries.d/: reload-crio
      /etc/nmstate/openshift/: none
  messages: {missingConfig: missing}
