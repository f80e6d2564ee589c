apiVersion: mcosim/v1
kind: Scenario
name: previous-rendered-config-deleted
summary: A rendered config is deleted while a node still runs it, and that node cannot leave it.
mechanism: A record of the current config is lost or rewound
components: [daemon]
cause: The daemon fetches the config that it comes from out of the API, and nothing renders an old config again.
fix: Upstream only improved the message. The recovery is to apply the copy that the node keeps.
sources:
  - https://github.com/openshift/machine-config-operator/issues/2635
  - https://github.com/openshift/machine-config-operator/pull/4096

release: "4.16"
install:
  config: {compute: [{name: worker, replicas: 1}]}
steps:
  - patch: {object: MachineConfigPool/worker, merge: {spec: {paused: true}}}
  - apply:
      - apiVersion: machineconfiguration.openshift.io/v1
        kind: MachineConfig
        metadata: {name: 99-worker-nosmt, labels: {machineconfiguration.openshift.io/role: worker}}
        spec: {kernelArguments: [nosmt], config: {ignition: {version: 3.2.0}}}
  - delete: MachineConfig/$(pool.worker.previous)
  - patch: {object: MachineConfigPool/worker, merge: {spec: {paused: false}}}

variants:
  bug:
    expect: &stuck
      - nodes: {name: worker-0, state: Degraded, reason: '"rendered-worker-[0-9a-f]{32}" not found', reboots: 0}

  fixed:
    summary: The recovery. Converges, with no extra reboot.
    smallest: {masters: 1, workers: 1}
    then:
      - expect: *stuck
      - applyFile: {node: worker-0, path: /etc/machine-config-daemon/currentconfig}
    expect:
      - healthy
      - nodes: {name: worker-0, cmdline: nosmt, reboots: 1}
