# OpenShift 4.19: what changed since 4.18.

server:
  ignitionVersions: [2.2.0, 3.1.0, 3.2.0, 3.3.0, 3.4.0, 3.5.0]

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

operator:
  messages:
    poolDegraded: "error MachineConfigPool {pool} is not ready, retrying. Status: (pool degraded: {isDegraded} total: {total}, ready {ready}, updated: {updated}, unavailable: {unavailable}, reason: {degradedMessage})"
  rollout:
    degradedMessage: true

node:
  os: {kubelet: v1.32.0, understandsQuotes: true}
  messages: {missingConfig: mismatch}
