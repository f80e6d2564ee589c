# OpenShift 4.18: what changed since 4.17.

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

node:
  os: {kubelet: v1.31.0}
  validation: {enablement: true}
  update: {withoutReboot: {/etc/crio/policies/: reload-crio}}
  kernelArgs: {deleteIfPresent: true}
  messages: {osCommit: false}
