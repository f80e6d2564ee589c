apiVersion: mcosim/v1
kind: Scenario
name: firstboot-unit-on-42-image
summary: A cluster installed as 4.2 and upgraded to 4.4 cannot add machines.
mechanism: The boot image or Ignition spec lacks something
components: [controller, daemon]
cause: The first-boot unit runs a command of the boot image's daemon, an upgrade leaves the image alone, and 4.2's lacks the command.
fix: A second unit runs the older pivot command on images that predate 4.3.
sources:
  - https://bugzilla.redhat.com/show_bug.cgi?id=1829642
  - https://github.com/openshift/machine-config-operator/pull/1706

release: "4.2"
until: "4.5" # later releases pull their own first-boot program
platform: aws
steps:
  - &to43 {upgrade: {release: "4.3"}}
  - upgrade: {release: "4.4", values: {node: {firstBoot: {command: image}}}}
  - &scaleUp {addMachine: {name: worker-new}}

variants:
  bug:
    expect:
      - &neverJoins
        nodes:
          name: worker-new
          joined: false
          log: 'machine-config-daemon-firstboot\.service failed: unknown command "firstboot-complete-machineconfig"'
      - pool: {name: worker, machines: 3, conditions: {Updated: True}}

  new-boot-image:
    summary: The repair. Put a newer image in the MachineSet. Later machines join with no further reboot; the failed one has to be replaced.
    then:
      - bootImage: {release: "4.4"}
      - addMachine: {name: worker-newer}
    expect:
      - *neverJoins
      - nodes: {name: worker-newer, state: Done, updated: true, reboots: 0}
      - pool: {name: worker, updated: 4, conditions: {Updated: True}}

  fixed:
    steps: [*to43, upgrade: {release: "4.4"}, *scaleUp]
    expect:
      - healthy
      - nodes: {name: worker-new, log: Pivoting to, reboots: 0}
