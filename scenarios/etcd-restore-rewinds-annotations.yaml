apiVersion: mcosim/v1
kind: Scenario
name: etcd-restore-rewinds-annotations
summary: After etcd is restored from a backup, nodes claim the config of that time and run a later one.
mechanism: A record of the current config is lost or rewound
components: [daemon]
cause: The Node's annotations are the only record of what was applied, and a restore rewinds them but not the disk.
fix: The daemon keeps the applied config on disk, believes that copy, and updates from it.
sources:
  - https://github.com/openshift/machine-config-operator/pull/612
  - https://github.com/openshift/machine-config-operator/pull/651

release: "4.1"
platform: aws
install:
  manifests:
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineConfig
      metadata: {name: 99-worker-motd, labels: {machineconfiguration.openshift.io/role: worker}}
      spec:
        config:
          ignition: {version: 2.2.0}
          storage:
            files: [&motd {filesystem: root, path: /etc/motd, mode: 0644, contents: {source: "data:,monday"}}]
steps:
  - snapshot: monday
  - patch:
      object: MachineConfig/99-worker-motd
      merge: {spec: {config: {storage: {files: [{<<: *motd, contents: {source: "data:,tuesday"}}]}}}}
  - expect: [healthy, &tuesday {nodes: {pool: worker, reboots: 1, file: {path: /etc/motd, matches: tuesday}}}]
  - restore: monday

variants:
  bug:
    values: &annotationsOnly {node: {startup: {trustsDisk: false}}}
    expect:
      - pool: {name: worker, updated: 3, conditions: {Updated: True}}
      - nodes: {pool: worker, state: Done, diverged: ^file /etc/motd has other contents$}
      - *tuesday

  daemon-restarts:
    summary: The next daemon to start takes the later config for drift.
    values: *annotationsOnly
    then: [restart: worker-*]
    expect:
      - nodes: {pool: worker, state: Degraded, reason: ^unexpected on-disk state, log: content mismatch for file "/etc/motd"}

  fixed:
    smallest: {masters: 3, workers: 1}
    expect:
      - healthy
      - nodes: {pool: worker, reboots: 2, file: {path: /etc/motd, matches: monday}}
