# OpenShift 4.7: what changed since 4.6.

installer:
  ignitionVersion: 3.2.0
  noProxy: {etcdHosts: false}
network:
  noProxy: {etcdHosts: false}
inputs:
  kubeCA: {inRootCA: false}
server:
  ignitionVersions: [2.2.0, 3.1.0, 3.2.0]

render:
  templates: {proxy: envFile, etcdRootCA: false, dualStackGate: true}
  producers: {namesHaveSuffix: true}
  gates:
    default: {RemoveSelfLink: false}
    leftOutOfSets: []
  merge: {ignition: 3.2.0, newestIgnition: 3.2.0, stampsReleaseVersion: true}
  reconcilable: {newestIgnition: 3.2.0, checksFirstUser: true, keepsCoreUser: true}

operator:
  sync:
    anyDegradedPoolBlocks: true
    checkRelease: true
  status:
    upgradeable: unlessDegraded
  messages:
    poolNotReady: "error required pool {pool} is not ready, retrying. Status: (total: {total}, ready {ready}, updated: {updated}, unavailable: {unavailable}, degraded: {degraded})"
  render:
    event: true
  rollout:
    reportPause: true

node:
  os: {kubelet: v1.20.0}
  update:
    withoutReboot:
      /etc/kubernetes/kubelet-ca.crt: none
      /var/lib/kubelet/config.json: none
      /etc/containers/policy.json: reload-crio
      /etc/machine-config-daemon/no-reboot/containers-gpg.pub: reload-crio
      /etc/containers/registries.conf: drain-and-reload-crio
  messages:
    toolOutput: true
    completed: Update completed for config %s and node has been successfully uncordoned
