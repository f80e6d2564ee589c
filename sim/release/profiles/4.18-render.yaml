render:
  templates:
    proxyDropins: [crio, kubelet, rpm-ostreed]
    rootCA: false
  gates:
    sets:
      DevPreviewNoUpgrade: {ProcMountType: true, UserNamespacesSupport: true, VolumeAttributesClass: true}
      TechPreviewNoUpgrade: {ProcMountType: true, UserNamespacesSupport: true, VolumeAttributesClass: true}
  merge:
    extensions: [ipsec, kerberos, kernel-devel, sandboxed-containers, sysstat, usbguard, wasm]
