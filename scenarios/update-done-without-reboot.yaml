apiVersion: mcosim/v1
kind: Scenario
name: update-done-without-reboot
summary: A daemon that is restarted just before it asks for the reboot reports the update Done, and never reboots.
mechanism: An update is interrupted or re-entered
components: [daemon]
cause: >-
  Nothing records that a reboot is due. The next daemon validates with rpm-ostree kargs, which answers for the staged
  deployment, and so completes the update.
open: true
sources:
  - https://github.com/openshift/machine-config-operator/blob/release-4.20/pkg/daemon/update.go
  - https://github.com/openshift/machine-config-operator/blob/release-4.20/pkg/daemon/daemon.go

# Found by `mcosim explore` and shown on real daemons. No report from a real cluster is known.
release: "4.20"
install:
  config: {compute: [{name: worker, replicas: 1}]}
steps:
  # A SIGTERM is enough here, once the daemon has dropped its protection.
  - {at: {before: reboot, node: worker-0}, restart: worker-0}
  - apply:
      - apiVersion: machineconfiguration.openshift.io/v1
        kind: MachineConfig
        metadata: {name: 99-worker-nosmt, labels: {machineconfiguration.openshift.io/role: worker}}
        spec: {kernelArguments: [nosmt], config: {ignition: {version: 3.2.0}}}

variants:
  bug:
    expect:
      - pool: {name: worker, updated: 1, conditions: {Updated: True, Degraded: False}}
      - nodes: {name: worker-0, state: Done, cordoned: false, reboots: 0, diverged: ^kernel argument nosmt is missing$}
