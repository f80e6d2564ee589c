apiVersion: mcosim/v1
kind: Scenario
name: encapsulated-spec3-on-old-image
summary: A worker added from an older boot image during the upgrade to 4.6 never joins.
mechanism: The boot image or Ignition spec lacks something
components: [server]
cause: The server translates its answer to spec 2 but not the config nested in it, which the image's own daemon must read.
fix: The nested config is in the spec that the machine asked for.
sources:
  - https://bugzilla.redhat.com/show_bug.cgi?id=1890250
  - https://github.com/openshift/machine-config-operator/pull/2167

release: "4.5"

# A pool that has yet to finish the upgrade hands out the first-boot unit of 4.5,
# which runs the boot image's daemon.
variants:
  bug:
    steps:
      - &pause {patch: {object: MachineConfigPool/worker, merge: {spec: {paused: true}}}}
      - upgrade:
          release: "4.6"
          values: {node: &oldUnit {firstBoot: {command: image-or-pivot}}, server: {encapsulated: rendered}}
      - &scaleUp {addMachine: {name: worker-new}}
    expect:
      - nodes:
          name: worker-new
          joined: false
          file: {path: /etc/ignition-machine-config-encapsulated.json, matches: '"version":"3\.1\.0"'}
          log: 'firstboot\.service failed: failed to parse MachineConfig'

  fixed:
    steps:
      - *pause
      - upgrade: {release: "4.6", values: {node: *oldUnit}}
      - *scaleUp
      - expect: [nodes: {name: worker-new, state: Done}]
      - patch: {object: MachineConfigPool/worker, merge: {spec: {paused: false}}}
    expect:
      - healthy
      - nodes: {name: worker-new, updated: true}

  gate:
    summary: What a machine with a spec 2 Ignition is served, seen before first boot removes it.
    smallest: {masters: 1, workers: 1}
    release: "4.20"
    steps:
      - bootImage: {values: {ignition: {versions: [2.2.0], overwrites: true}}}
      - {at: {after: ignition, node: worker-new}, hold: worker-new}
      - *scaleUp
      - expect:
          - nodes: {name: worker-new, file: {path: /etc/ignition-machine-config-encapsulated.json, matches: '"version":"2\.2\.0"'}}
      - resume: worker-new
    expect:
      - healthy
      - nodes: {name: worker-new, updated: true}
