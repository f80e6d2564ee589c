apiVersion: mcosim/v1
kind: Scenario
name: unreconcilable-reaches-nodes
summary: A change that no running node can apply is rendered and handed to a node before anything refuses it.
mechanism: A change is paused, refused or ignored
components: [controller]
cause: Only the daemon checks whether one config can follow another.
fix: From 4.16 the render controller checks too, so the pool's target stays as it was.
sources:
  - https://issues.redhat.com/browse/OCPBUGS-18670
  - https://github.com/openshift/machine-config-operator/pull/4158

release: "4.15"
steps:
  - apply:
      - apiVersion: machineconfiguration.openshift.io/v1
        kind: MachineConfig
        metadata: {name: 99-worker-disk, labels: {machineconfiguration.openshift.io/role: worker}}
        spec:
          config:
            ignition: {version: 3.2.0}
            storage: {disks: [{device: /dev/sdb, wipeTable: true}]}

variants:
  bug:
    expect:
      - nodes:
          count: 1
          state: Unreconcilable
          reason: "^can't reconcile config rendered-worker-\\w+ with rendered-worker-\\w+: ignition disks section contains changes$"
      - pool: {name: worker, renders: 2, conditions: {NodeDegraded: True, RenderDegraded: False}}

  take-it-back:
    summary: The repair. Delete the MachineConfig. Converges with no reboot, as the node was never cordoned.
    then:
      - &takeBack {delete: MachineConfig/99-worker-disk}
    expect: [healthy, nodes: {reboots: 0}]

  fixed:
    summary: The change is still refused, but no node hears of it.
    smallest: {masters: 1, workers: 1}
    values: {operator: {render: {checkReconcilable: true}}}
    then:
      - expect:
          - pool:
              name: worker
              conditions: {RenderDegraded: {status: "True", message: ignition disks section contains changes}}
      - *takeBack
    expect:
      - healthy
      - nodes: {reboots: 0}
      - never: {nodes: {state: Unreconcilable}}
