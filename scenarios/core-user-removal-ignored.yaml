apiVersion: mcosim/v1
kind: Scenario
name: core-user-removal-ignored
summary: Deleting the last SSH key succeeds, and the key stays on the node.
mechanism: A change is paused, refused or ignored
components: [daemon]
cause: The daemon accepts a config with no user, and then has no keys to write.
fix: From 4.7 the daemon refuses the change. From 4.14 it accepts it, and empties the file of keys.
sources:
  - https://bugzilla.redhat.com/show_bug.cgi?id=1885186
  - https://github.com/openshift/machine-config-operator/pull/2389

release: "4.6"
install:
  config: {compute: [{name: worker, replicas: 1}]}
steps:
  - snapshot: with-key
  - delete: MachineConfig/99-worker-ssh

variants:
  bug:
    expect:
      - pool: {name: worker, updated: 1, conditions: {Updated: True}}
      - nodes: {name: worker-0, state: Done, reboots: 1, diverged: ^an SSH key in \S+ is extra$}

  refused:
    summary: The refusal, and then the key's MachineConfig is put back.
    release: "4.8"
    then:
      - expect: [nodes: {name: worker-0, state: Unreconcilable, reason: user core may not be deleted}]
      - restore: with-key
    expect:
      - healthy
      - nodes: {name: worker-0, reboots: 0}

  fixed:
    smallest: {masters: 1, workers: 1}
    release: "4.14"
    expect:
      - healthy
      - nodes: {name: worker-0, reboots: 0}
