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
