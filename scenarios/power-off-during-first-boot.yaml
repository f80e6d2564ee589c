apiVersion: mcosim/v1
kind: Scenario
name: power-off-during-first-boot
summary: A machine that loses power during first boot joins on its old OS, and never gets its kernel arguments.
mechanism: An update is interrupted or re-entered
components: [controller, daemon]
cause: The first-boot unit is bound to a unit that runs in one boot only, and the daemon later makes up for the OS alone.
fix: The unit runs until it has removed its input file, and the kubelet requires it.
sources:
  - https://bugzilla.redhat.com/show_bug.cgi?id=1840222
  - https://github.com/openshift/machine-config-operator/pull/1762

release: "4.4"
platform: baremetal
install:
  manifests:
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineConfig
      metadata: {name: 99-worker-nosmt, labels: {machineconfiguration.openshift.io/role: worker}}
      spec: {kernelArguments: [nosmt], config: {ignition: {version: 2.2.0}}}
steps:
  - {at: {before: os-image, node: worker-new}, powerOff: worker-new}
  - &scaleUp {addMachine: {name: worker-new}}

variants:
  bug:
    expect:
      - pool: {name: worker, updated: 4, conditions: {Updated: True, Degraded: False}}
      - nodes:
          name: worker-new
          log: Bootstrap pivot required
          file: {path: /etc/ignition-machine-config-encapsulated.json}
          diverged: ^kernel argument nosmt is missing$

  before-ignition:
    summary: An earlier power cut is harmless, since the next boot is again the first.
    steps: [{at: {before: ignition, node: worker-new}, powerOff: worker-new}, *scaleUp]
    expect: &complete
      - healthy
      - nodes: {name: worker-new, userArgs: [nosmt], file: {path: /etc/ignition-machine-config-encapsulated.json, absent: true}}

  after-finalize:
    summary: So is one after the new deployment is on the disk.
    steps: [{at: {after: finalize, node: worker-new}, powerOff: worker-new}, *scaleUp]
    expect: *complete

  fixed:
    values: {node: {firstBoot: {resumes: true}}}
    expect: *complete
