apiVersion: mcosim/v1
kind: Scenario
name: empty-unit-degrades-node
summary: A MachineConfig enables a unit that has no contents and no file, and the node is Degraded, though Ignition accepts the same config.
mechanism: The disk disagrees with the config
components: [daemon]
cause: The daemon writes no file for the unit, and then asks systemd to enable it.
fix: The daemon passes over such a unit.
sources: [https://github.com/openshift/machine-config-operator/pull/5086]
provedOn: 7ff337a4f

release: "5.0"
since: "4.20"
requires: mco
smallest: {masters: 1, workers: 0}
variants:
  fixed:
    steps:
      - apply:
          - apiVersion: machineconfiguration.openshift.io/v1
            kind: MachineConfig
            metadata: {name: 50-empty-units, labels: {machineconfiguration.openshift.io/role: master}}
            spec:
              config:
                ignition: {version: 3.2.0}
                systemd: {units: [{name: empty.service, enabled: true, contents: ""}, {name: bare.service, enabled: false}]}
    expect:
      - healthy
      - nodes: {unit: {name: empty.service, state: absent}}
      - never: {nodes: {state: Degraded}}
