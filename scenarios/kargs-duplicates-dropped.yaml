apiVersion: mcosim/v1
kind: Scenario
name: kargs-duplicates-dropped
summary: A kernel argument that a MachineConfig repeats on purpose reaches the nodes only once.
mechanism: Kernel argument list handling
components: [controller]
cause: The merge drops repeats, which also hides that bootstrap adds the cgroup arguments to two configs.
fix: The merge keeps repeats, and bootstrap adds the cgroup arguments once.
sources:
  - https://issues.redhat.com/browse/OCPBUGS-19708
  - https://github.com/openshift/machine-config-operator/pull/3947

release: "4.13"
install:
  manifests:
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: KubeletConfig
      metadata: {name: max-pods}
      spec:
        machineConfigPoolSelector: {matchLabels: {pools.operator.machineconfiguration.openshift.io/master: ""}}
        kubeletConfig: {maxPods: 300}
steps:
  - apply:
      - apiVersion: machineconfiguration.openshift.io/v1
        kind: MachineConfig
        metadata: {name: 99-worker-args, labels: {machineconfiguration.openshift.io/role: worker}}
        spec: {kernelArguments: [y=0, z=4, y=1, z=4], config: {ignition: {version: 3.2.0}}}

variants:
  bug:
    expect:
      - healthy # The nodes match the rendered config; it is the render that is short.
      - nodes: {pool: worker, cmdline: " y=0 z=4 y=1$"}

  half-fixed:
    summary: Keeping repeats is not enough. With a KubeletConfig on day 0 it breaks the install.
    values: {render: {merge: {dedupesKernelArguments: false}}}
    steps: []
    expect:
      - nodes: {pool: master, state: Degraded, reason: '"rendered-master-[0-9a-f]{32}" not found$'}
      - drift: {path: kernelArguments, diff: '-systemd\.unified_cgroup_hierarchy=0'}

  fixed:
    smallest: {masters: 1, workers: 1}
    values:
      render:
        merge: {dedupesKernelArguments: false}
        nodeConfig: {cgroupsInBootstrapKubeletConfig: false}
    expect:
      - healthy
      - nodes: {pool: worker, cmdline: " y=0 z=4 y=1 z=4$"}
