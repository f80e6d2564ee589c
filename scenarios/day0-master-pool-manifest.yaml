apiVersion: mcosim/v1
kind: Scenario
name: day0-master-pool-manifest
summary: With a master pool among the install manifests, bootstrap gives the masters their cgroup arguments twice.
mechanism: Both sides read it and get different values
components: [controller]
cause: Bootstrap keeps both the user's pool and the built-in one, and runs each producer for both. The cluster can hold only one.
fix: From 4.22 the user's pool replaces the built-in one at bootstrap.
sources:
  - https://github.com/openshift/machine-config-operator/pull/5518

release: "4.20"
install:
  manifests:
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineConfigPool
      metadata: {name: master}
      spec:
        maxUnavailable: 1
        machineConfigSelector: {matchLabels: {machineconfiguration.openshift.io/role: master}}
        nodeSelector: {matchLabels: {node-role.kubernetes.io/master: ""}}

variants:
  bug:
    expect:
      - nodes: {pool: master, count: 3, state: Degraded, reason: 'rendered-master-[0-9a-f]{32}'}
      - drift: {path: kernelArguments, diff: '-systemd\.unified_cgroup_hierarchy=1', input: MachineConfigPool/master}

  fixed:
    smallest: {masters: 1, workers: 0}
    release: "4.22"
    expect: [healthy]
