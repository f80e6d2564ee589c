apiVersion: mcosim/v1
kind: Scenario
name: kargs-doubled-at-first-boot
summary: A kernel argument that is both on the boot image and in a MachineConfig stands twice after first boot.
mechanism: Kernel argument list handling
components: [daemon]
cause: First boot updates from an empty config, so it appends every argument, whatever the machine booted with.
fix: First boot starts from those of the requested arguments that are already in effect.
sources:
  - https://issues.redhat.com/browse/OCPBUGS-23085
  - https://github.com/openshift/machine-config-operator/pull/4046

release: "4.14"
install:
  manifests:
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineConfig
      metadata: {name: 99-worker-console, labels: {machineconfiguration.openshift.io/role: worker}}
      # Every boot image has this one.
      spec: {kernelArguments: [console=tty0], config: {ignition: {version: 3.2.0}}}

variants:
  bug:
    expect:
      - pool: {name: worker, updated: 3, conditions: {Updated: True, Degraded: False}}
      - nodes:
          pool: worker
          cmdline: console=tty0 .* console=tty0
          diverged: ^kernel argument console=tty0 is doubled$

  fixed:
    smallest: {masters: 1, workers: 1}
    values: {node: {firstBoot: {countsRunningArgs: true}}}
    expect:
      - healthy
      - nodes: {pool: worker, cmdline: console=tty0, reboots: 0}
