apiVersion: mcosim/v1
kind: Scenario
name: kargs-delete-absent
summary: A node that lacks one of its kernel arguments cannot take a config that drops it, even by force.
mechanism: Kernel argument list handling
components: [daemon]
cause: The daemon deletes every argument of the old config, and rpm-ostree refuses to delete one that is not there.
fix: The daemon deletes with --delete-if-present, which the 4.18 branch and later ones have.
sources:
  - https://github.com/openshift/machine-config-operator/pull/5914

release: "4.17"
install:
  config: {compute: [{name: worker, replicas: 1}]}
  manifests:
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineConfig
      metadata: {name: 50-worker-tuning, labels: {machineconfiguration.openshift.io/role: worker}}
      spec: {kernelArguments: [rcutree.nohz_full_patience_delay=1000], config: {ignition: {version: 3.2.0}}}
steps:
  - edit: {node: worker-0, deleteArgs: [rcutree.nohz_full_patience_delay=1000]}
  - reboot: worker-0
  - expect: [nodes: {name: worker-0, state: Degraded, reason: "(?i)missing expected kernel arguments"}]
  - patch: {object: MachineConfig/50-worker-tuning, merge: {spec: {kernelArguments: [nosmt]}}}
  # No controller moves a Degraded node, so the administrator does.
  - patch:
      object: Node/worker-0
      merge: {metadata: {annotations: {machineconfiguration.openshift.io/desiredConfig: $(pool.worker.target)}}}
  - edit: {node: worker-0, write: {/run/machine-config-daemon-force: {}}}

variants:
  bug:
    expect:
      - nodes: {name: worker-0, state: Degraded, log: "No key 'rcutree.nohz_full_patience_delay' found"}

  fixed:
    smallest: {masters: 1, workers: 1}
    release: "4.18"
    expect:
      - healthy
      - nodes: {name: worker-0, cmdline: nosmt, reboots: 2}
