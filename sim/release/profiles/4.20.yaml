# OpenShift 4.20: what changed since 4.19.

render:
  gates:
    default:
      CloudDualStackNodeIPs: null
      DisableKubeletCloudCredentialProviders: null
      ProcMountType: true
      UserNamespacesSupport: true
      ValidatingAdmissionPolicy: null
    sets:
      DevPreviewNoUpgrade: {ImageVolume: true, ProcMountType: null, UserNamespacesSupport: null}
      TechPreviewNoUpgrade: {ImageVolume: true, ProcMountType: null, SELinuxMount: true, UserNamespacesSupport: null}
  merge: {resetsCompression: true}

node:
  os: {kubelet: v1.33.0}
