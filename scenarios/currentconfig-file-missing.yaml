apiVersion: mcosim/v1
kind: Scenario
name: currentconfig-file-missing
summary: A node whose currentconfig file has been removed fails its next update.
mechanism: A record of the current config is lost or rewound
components: [daemon]
cause: The drift check before an update reads the config from that file and from nowhere else.
fix: Without the file, the daemon uses the config that the Node's annotation names.
sources:
  - https://issues.redhat.com/browse/OCPBUGS-16871
  - https://github.com/openshift/machine-config-operator/pull/3963

release: "4.14"
steps:
  - edit: {node: worker-0, remove: [/etc/machine-config-daemon/currentconfig]}
  - expect: [healthy]
  - apply:
      - apiVersion: machineconfiguration.openshift.io/v1
        kind: MachineConfig
        metadata: {name: 99-worker-nosmt, labels: {machineconfiguration.openshift.io/role: worker}}
        spec: {kernelArguments: [nosmt], config: {ignition: {version: 3.2.0}}}

variants:
  bug:
    expect:
      - nodes: {name: worker-0, state: Degraded, reason: "^could not get on-disk config: .*no such file", reboots: 0}
      - pool: {name: worker, updated: 0, degraded: 1}

  write-it-back:
    summary: A repair. Copy the node's current config into the file. Converges, with no extra reboot.
    then:
      - edit:
          node: worker-0
          write: {/etc/machine-config-daemon/currentconfig: {object: MachineConfig/$(node.worker-0.current)}}
    expect: &updated
      - healthy
      - nodes: {pool: worker, cmdline: nosmt, reboots: 1, file: {path: /etc/machine-config-daemon/currentconfig}}

  fixed:
    smallest: {masters: 1, workers: 1}
    values: {node: {validation: {preflight: disk-or-annotation}}}
    expect: *updated
