# OpenShift 4.22: what changed since 4.21.

inputs:
  userPoolReplacesBuiltIn: true

render:
  gates:
    sets: {OKD: {}}
  merge:
    extensions: [ipsec, kerberos, kernel-devel, sandboxed-containers, sysstat, two-node-ha, usbguard]

node:
  update: {writesUnits: changed-unless-forced}
  os: {kubelet: v1.35.0}
