apiVersion: mcosim/v1
kind: Scenario
name: spec2-unset-mode-is-zero
summary: In a cluster with a ContainerRuntimeConfig, a worker added from a spec 2 boot image is Degraded at once.
mechanism: The boot image or Ignition spec lacks something
components: [controller]
cause: The generated file has no mode, which Ignition spec 2 takes for 0 and the daemon for 0644.
fix: Generated files state their mode again.
sources:
  - https://bugzilla.redhat.com/show_bug.cgi?id=2102004
  - https://github.com/openshift/machine-config-operator/pull/3226

release: "4.11"
values: {render: {producers: {setsFileMode: false}}}
steps:
  - &limitPids
    apply:
      - apiVersion: machineconfiguration.openshift.io/v1
        kind: ContainerRuntimeConfig
        metadata: {name: pids-limit}
        spec:
          machineConfigPoolSelector: {matchLabels: {pools.operator.machineconfiguration.openshift.io/worker: ""}}
          containerRuntimeConfig: {pidsLimit: 2048}
  - expect: [healthy]
  - bootImage: {release: "4.5"} # what a cluster installed before 4.6 still has
  - &scaleUp {addMachine: {name: worker-new}}

variants:
  bug:
    expect:
      - nodes:
          name: worker-new
          state: Degraded
          reason: >-
            mode mismatch for file: "/etc/crio/crio\.conf\.d/01-ctrcfg-pidsLimit";
            expected: -rw-r--r--/420/0644; received: ----------/0/0$
      - pool: {name: worker, updated: 3, degraded: 1}

  force:
    summary: A repair. The force file makes the daemon write the file itself. Converges, at one reboot.
    then:
      - edit: {node: worker-new, write: {/run/machine-config-daemon-force: {}}}
    expect:
      - healthy
      - nodes: {name: worker-new, reboots: 1}

  new-boot-image:
    summary: The lasting repair. With a spec 3 image in the MachineSet the machine joins with no further reboot.
    steps: [*limitPids, bootImage: {release: "4.6"}, *scaleUp]
    expect: &joins
      - healthy
      - nodes: {name: worker-new, reboots: 0, file: {path: /etc/crio/crio.conf.d/01-ctrcfg-pidsLimit, mode: 0644}}

  fixed:
    values: {render: {producers: {setsFileMode: true}}}
    expect: *joins

  gate:
    summary: An image of today, but for its Ignition.
    smallest: {masters: 1, workers: 1}
    release: "4.20"
    values: {render: {producers: {setsFileMode: true}}}
    install: {config: {compute: [{name: worker, replicas: 1}]}}
    steps: [*limitPids, bootImage: {values: {ignition: {versions: [2.2.0], defaultMode: 0, overwrites: true}}}, *scaleUp]
    expect: *joins
