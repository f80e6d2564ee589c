render:
  gates:
    sets:
      DevPreviewNoUpgrade: {SELinuxMount: true}
  nodeConfig:
    cgroupArguments: {v1: null}
  merge:
    ignition: 3.5.0
    newestIgnition: 3.5.0
    extensions: [ipsec, kerberos, kernel-devel, sandboxed-containers, sysstat, two-node-ha, usbguard, wasm]
  reconcilable: {newestIgnition: 3.5.0}
