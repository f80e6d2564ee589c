apiVersion: mcosim/v1
kind: Scenario
name: currentconfig-written-too-early
summary: A node that loses power in the middle of an update claims the new config without its OS changes.
mechanism: An update is interrupted or re-entered
components: [daemon]
cause: The daemon writes currentconfig before it changes the OS, and after the next boot finds nothing left to do.
fix: From 4.10 the file is written after the OS changes.
sources:
  - https://bugzilla.redhat.com/show_bug.cgi?id=1916169
  - https://github.com/openshift/machine-config-operator/pull/2922

release: "4.9"
steps:
  - {at: {before: kernel-args, node: worker-0}, powerOff: worker-0}
  - &addNosmt
    apply:
      - apiVersion: machineconfiguration.openshift.io/v1
        kind: MachineConfig
        metadata: {name: 99-worker-nosmt, labels: {machineconfiguration.openshift.io/role: worker}}
        spec: {kernelArguments: [nosmt], config: {ignition: {version: 3.2.0}}}

variants:
  bug:
    expect: &silentlyWrong
      - pool: {name: worker, updated: 3, conditions: {Updated: True, Degraded: False}}
      - nodes:
          name: worker-0
          log: Disk currentConfig \S+ overrides node's currentConfig annotation
          diverged: ^kernel argument nosmt is missing$

  cut-before-the-file:
    summary: If the power goes before the file is written, the update starts over.
    steps: [{at: {before: store-config, node: worker-0}, powerOff: worker-0}, *addNosmt]
    expect: &startsOver
      - healthy
      - nodes: {pool: worker, userArgs: [nosmt]}

  cut-after-the-file:
    summary: The fix only narrows the window, since a staged deployment is lost until the shutdown finalises it.
    values: &fileLast
      node:
        update:
          steps: [drain, write-files, ssh-keys, os-image, kernel-args, tuning-file, store-config, record-pending]
    steps: [{at: {after: store-config, node: worker-0}, powerOff: worker-0}, *addNosmt]
    expect: *silentlyWrong

  fixed:
    smallest: {masters: 1, workers: 1}
    values: *fileLast
    expect: *startsOver
