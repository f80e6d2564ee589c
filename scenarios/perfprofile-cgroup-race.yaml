apiVersion: mcosim/v1
kind: Scenario
name: perfprofile-cgroup-race
summary: With a PerformanceProfile among the install manifests, the switch to cgroup v1 races the first render.
mechanism: An input changes, or a controller lags, around a render
components: [outside]
cause: The tuning operator renders its MachineConfig at bootstrap, but sets the cgroup mode only once it runs in the cluster.
fix: At bootstrap it also adds a Node config to the manifests, which both sides read.
sources:
  - https://issues.redhat.com/browse/OCPBUGS-18640
  - https://github.com/openshift/cluster-node-tuning-operator/pull/854

release: "4.14"
producers:
  - name: tuning
    reads: [ConfigMap]
    template: |
      {{with get "ConfigMap/openshift-config/performance-profile"}}
      apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineConfig
      metadata: {name: 50-performance, labels: {machineconfiguration.openshift.io/role: master}}
      spec: {kernelArguments: ["isolcpus={{.data.isolated}}"]}
      {{end}}
  - name: tuning-cgroups
    sides: [cluster]
    reads: [ConfigMap]
    template: |
      {{if get "ConfigMap/openshift-config/performance-profile"}}
      apiVersion: config.openshift.io/v1
      kind: Node
      metadata: {name: cluster}
      spec: {cgroupMode: v1}
      {{end}}
install:
  manifests:
    # The model has no PerformanceProfile, so this stands in for one.
    - &profile
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: performance-profile, namespace: openshift-config}
      data: {isolated: 2-7}
  steps: [hold: tuning-cgroups]
steps:
  - resume: tuning-cgroups

variants:
  bug:
    summary: The first render wins. Every node comes up on cgroup v2, and reboots again.
    expect:
      - healthy
      - nodes: {count: 6, reboots: 1, cmdline: &v1 unified_cgroup_hierarchy=0}

  mode-first:
    summary: The other order, which is inferred. The config that bootstrap served is never rendered.
    install: {steps: []}
    steps: []
    expect:
      - nodes: {pool: master, count: 3, state: Degraded, reason: '"rendered-master-[0-9a-f]{32}" not found'}
      - drift: {path: kernelArguments, diff: '\+systemd\.unified_cgroup_hierarchy=0', input: Node/cluster}

  fixed:
    install:
      manifests:
        - *profile
        - {apiVersion: config.openshift.io/v1, kind: Node, metadata: {name: cluster}, spec: {cgroupMode: v1}}
    expect:
      - healthy
      - nodes: {count: 6, reboots: 0, cmdline: *v1}
