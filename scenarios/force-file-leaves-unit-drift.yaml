apiVersion: mcosim/v1
kind: Scenario
name: force-file-leaves-unit-drift
summary: The force file repairs an edited file, but not an edited unit.
mechanism: The disk disagrees with the config
components: [daemon]
cause: An update writes only the units that differ between its two configs, and a forced one goes from a config to itself.
fix: With the force file, the daemon writes every unit.
sources:
  - https://github.com/openshift/machine-config-operator/pull/5612
  - https://github.com/openshift/machine-config-operator/commit/b03faf5ec4

release: "4.22"
install:
  config: {compute: [{name: worker, replicas: 1}]}
  manifests:
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineConfig
      metadata: {name: 50-worker-hello, labels: {machineconfiguration.openshift.io/role: worker}}
      spec:
        config:
          ignition: {version: 3.2.0}
          systemd:
            units: [{name: hello.service, contents: "[Service]\nExecStart=/bin/true\n"}]
steps:
  - edit: {node: worker-0, write: {/etc/systemd/system/hello.service: {contents: "[Service]\nExecStart=/bin/false\n"}}}
  - expect: [&drifted {nodes: {name: worker-0, state: Degraded, reason: content mismatch for file .*hello.service}}]
  - edit: {node: worker-0, write: {/run/machine-config-daemon-force: {}}}

variants:
  bug:
    values: {node: {update: {writesUnits: changed}}}
    expect: [*drifted, nodes: {name: worker-0, reboots: 1}]

  fixed:
    smallest: {masters: 1, workers: 1}
    expect:
      - healthy
      - nodes: {name: worker-0, file: {path: /etc/systemd/system/hello.service, matches: /bin/true}, reboots: 1}
