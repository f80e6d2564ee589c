apiVersion: mcosim/v1
kind: Scenario
name: kargs-removal-lost
summary: A kernel argument that is removed stays, if the power fails before the shutdown has finished.
mechanism: An update is interrupted or re-entered
components: [daemon]
cause: >-
  The staged deployment is lost, but currentconfig names the new config and the next daemon believes it.
  Validation ignores extra arguments, and a failed finalisation is reported only beside a failed validation.
open: true
sources:
  - https://github.com/openshift/machine-config-operator/blob/release-4.20/pkg/daemon/update.go
  - https://github.com/openshift/machine-config-operator/blob/release-4.20/pkg/daemon/daemon.go

# Found by `mcosim explore` and shown on real daemons. No report from a real cluster is known.
release: "4.20"
install:
  config: {compute: [{name: worker, replicas: 1}]}
  manifests:
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineConfig
      metadata: {name: 99-worker-nosmt, labels: {machineconfiguration.openshift.io/role: worker}}
      spec: {kernelArguments: [nosmt], config: {ignition: {version: 3.2.0}}}

variants:
  bug:
    smallest: {masters: 1, workers: 1}
    steps:
      - {at: {after: store-config, node: worker-0}, powerOff: worker-0}
      - &remove {delete: MachineConfig/99-worker-nosmt}
    expect: &silentlyWrong
      - pool: {name: worker, updated: 1, conditions: {Updated: True, Degraded: False}}
      - nodes: {name: worker-0, state: Done, diverged: ^kernel argument nosmt is extra$}

  failed-finalize:
    summary: A failure of ostree-finalize-staged does the same.
    steps: [fail: {node: worker-0, step: finalize}, *remove]
    expect: *silentlyWrong
