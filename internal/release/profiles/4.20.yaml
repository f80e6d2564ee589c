# OpenShift 4.20: what changed since 4.19.

server: {refusesNewerSpec: true}

render:
  producers:
    # Earlier releases read image policies only under a feature gate, which is not modelled.
    registries:
      reads: [Image, ImageContentSourcePolicy, ImageDigestMirrorSet, ImageTagMirrorSet, ClusterImagePolicy, ImagePolicy]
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
