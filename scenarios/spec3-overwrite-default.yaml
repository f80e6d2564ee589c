apiVersion: mcosim/v1
kind: Scenario
name: spec3-overwrite-default
summary: A MachineConfig that replaces a file of the OS rolls out cleanly, and from then on no new machine boots.
mechanism: The boot image or Ignition spec lacks something
components: [controller]
cause: The daemon always overwrites, while Ignition spec 3 does so only if the config says it may.
fix: The render sets overwrite on every file that leaves it out.
sources:
  - https://issues.redhat.com/browse/OCPBUGS-630
  - https://github.com/openshift/machine-config-operator/pull/3525

release: "4.11"
steps:
  - apply:
      - apiVersion: machineconfiguration.openshift.io/v1
        kind: MachineConfig
        metadata: {name: 99-worker-logrotate, labels: {machineconfiguration.openshift.io/role: worker}}
        spec:
          config:
            ignition: {version: 3.2.0}
            storage:
              files: [&file {path: /etc/logrotate.conf, mode: 0644, contents: {source: "data:,daily"}}]
  - expect: [healthy]
  - addMachine: {name: worker-new}

variants:
  bug:
    expect:
      - nodes:
          name: worker-new
          joined: false
          log: 'error creating file "/sysroot/etc/logrotate\.conf": A file exists there already and overwrite is false'
      - pool: {name: worker, machines: 3, conditions: {Updated: True, Degraded: False}}

  say-overwrite:
    summary: A repair. Set overwrite by hand and start the machine afresh. Converges, with no reboot of the others.
    then:
      - patch:
          object: MachineConfig/99-worker-logrotate
          merge: {spec: {config: {storage: {files: [{<<: *file, overwrite: true}]}}}}
      - powerOff: worker-new
    expect: &joins
      - healthy
      - nodes: {pool: worker, atLeast: 2, file: {path: /etc/logrotate.conf, matches: ^daily$}}
      - nodes: {name: worker-0, reboots: 1}

  fixed:
    smallest: {masters: 1, workers: 1}
    values: {render: {merge: {defaultsOverwrite: true}}}
    expect: *joins
