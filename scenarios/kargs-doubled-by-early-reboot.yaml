apiVersion: mcosim/v1
kind: Scenario
name: kargs-doubled-by-early-reboot
summary: A reboot in the middle of an update doubles a new kernel argument, and one copy outlives its MachineConfig.
mechanism: An update is interrupted or re-entered
components: [daemon]
cause: >-
  The shutdown finalises the staged arguments while currentconfig still names the old config, so the update runs again.
  It compares the two configs and never the machine, and validation looks only for missing arguments.
open: true
sources:
  - https://github.com/openshift/machine-config-operator/blob/release-4.20/pkg/daemon/update.go
  - https://github.com/openshift/machine-config-operator/blob/release-4.20/pkg/daemon/daemon.go

# Found by `mcosim explore` and shown on real daemons. No report from a real cluster is known.
release: "4.20"
install:
  config: {compute: [{name: worker, replicas: 1}]}
steps:
  # The daemon has to be killed for this: it ignores SIGTERM during an update.
  - {at: {after: kernel-args, node: worker-0}, reboot: worker-0}
  - apply:
      - apiVersion: machineconfiguration.openshift.io/v1
        kind: MachineConfig
        metadata: {name: 99-worker-foo, labels: {machineconfiguration.openshift.io/role: worker}}
        spec: {kernelArguments: [foo=1], config: {ignition: {version: 3.2.0}}}
  - expect: [nodes: {name: worker-0, state: Done, diverged: kernel argument foo=1 is doubled}]
  - delete: MachineConfig/99-worker-foo

variants:
  bug:
    expect:
      - pool: {name: worker, updated: 1, conditions: {Updated: True, Degraded: False}}
      - nodes: {name: worker-0, state: Done, diverged: ^kernel argument foo=1 is extra$}
