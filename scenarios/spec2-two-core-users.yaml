apiVersion: mcosim/v1
kind: Scenario
name: spec2-two-core-users
summary: A pool with SSH keys from two MachineConfigs cannot be upgraded to 4.6.
mechanism: The boot image or Ignition spec lacks something
components: [controller, daemon]
cause: The spec 2 merge lists the user core once for each config. Spec 3 forbids that, so the old rendered config cannot be translated.
fix: The translation, which the controller and the daemon share, first makes one user of them.
sources:
  - https://bugzilla.redhat.com/show_bug.cgi?id=1880603
  - https://github.com/openshift/machine-config-operator/pull/2103

release: "4.5"
install:
  manifests:
    # The installer's 99-worker-ssh has the other key.
    - &key
      apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineConfig
      metadata: {name: 50-worker-key, labels: {machineconfiguration.openshift.io/role: worker}}
      spec: {config: {ignition: {version: 2.2.0}, passwd: {users: [&second {name: core, sshAuthorizedKeys: [ssh-ed25519 SECOND]}]}}}
steps:
  - expect: [healthy]

variants:
  bug:
    then: [upgrade: {release: "4.6", values: {render: {reconcilable: {keepsRepeatedUsers: true}}}}]
    expect:
      - nodes: {pool: worker, count: 1, state: Unreconcilable, reason: '(?s)parsing old Ignition config failed.*passwd\.users.*duplicate'}
      - pool: {name: worker, updated: 0}
      - pool: {name: master, updated: 3}

  fixed:
    then: [upgrade: {release: "4.6"}]
    expect: [healthy, nodes: {reboots: 1}]

  gate:
    summary: No build of today renders spec 2, so one MachineConfig lists the user twice. The controller translates it.
    release: "4.20"
    platforms: [none]
    install:
      config: {controlPlane: {name: master, replicas: 1}, compute: [{name: worker, replicas: 0}]}
      manifests:
        - <<: *key
          metadata: {name: 50-master-keys, labels: {machineconfiguration.openshift.io/role: master}}
          spec: {config: {ignition: {version: 2.2.0}, passwd: {users: [*second, {name: core, sshAuthorizedKeys: [ssh-ed25519 THIRD]}]}}}
    steps: []
    expect:
      - healthy
      - nodes: {file: {path: &keys /home/core/.ssh/authorized_keys.d/ignition, matches: SECOND}}
      - nodes: {file: {path: *keys, matches: THIRD}}
