apiVersion: mcosim/v1
kind: Scenario
name: kargs-set-difference
summary: A kernel argument that a config repeats is added only once.
mechanism: Kernel argument list handling
components: [daemon]
cause: The daemon appends only the arguments that the old config lacks, so a second copy of one is dropped.
fix: From 4.6 the daemon deletes all the old arguments and appends all the new ones.
sources:
  - https://bugzilla.redhat.com/show_bug.cgi?id=1866546
  - https://github.com/openshift/machine-config-operator/pull/2014

# Only the fix was seen. The trigger and the symptom are inferred from it.
release: "4.6"
install:
  config: {compute: [{name: worker, replicas: 1}]}
  manifests:
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineConfig
      metadata: {name: 50-worker-hugepages, labels: {machineconfiguration.openshift.io/role: worker}}
      spec: {kernelArguments: [hugepagesz=1G, hugepages=4], config: {ignition: {version: 3.1.0}}}
steps:
  - patch:
      object: MachineConfig/50-worker-hugepages
      merge: {spec: {kernelArguments: [hugepagesz=1G, hugepages=4, hugepagesz=2M, hugepages=4]}}

variants:
  bug:
    values: {node: {kernelArgs: {strategy: difference}}}
    expect:
      - pool: {name: worker, updated: 1, conditions: {Updated: True}}
      - nodes: {pool: worker, state: Done, diverged: ^kernel argument hugepages=4 is missing$}

  fixed:
    smallest: {masters: 1, workers: 1}
    expect:
      - healthy
      - nodes: {pool: worker, cmdline: hugepagesz=1G hugepages=4 hugepagesz=2M hugepages=4}
