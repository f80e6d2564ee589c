apiVersion: mcosim/v1
kind: Scenario
name: os-unit-not-enabled
summary: A MachineConfig enables or disables a unit that the OS ships, and the node says Done with the unit as it was.
mechanism: A change is paused, refused or ignored
components: [daemon]
cause: The daemon enables or disables only the units whose contents are in the config.
fix: The daemon also does so for a unit that systemd knows.
sources: [https://github.com/openshift/machine-config-operator/pull/5520]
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
            metadata: {name: 50-units, labels: {machineconfiguration.openshift.io/role: master}}
            spec:
              config:
                ignition: {version: 3.2.0}
                systemd: {units: [{name: iscsid.service, enabled: true}, {name: chronyd.service, enabled: false}]}
    expect:
      - healthy
      - nodes: {unit: {name: iscsid.service, state: enabled}, file: {path: /etc/systemd/system/iscsid.service, absent: true}}
      - nodes: {unit: {name: chronyd.service, state: disabled}}
