apiVersion: mcosim/v1
kind: Scenario
name: featuregate-day0
summary: A FeatureGate among the install manifests is read in the cluster but not at bootstrap.
mechanism: One side does not read an input
components: [controller]
cause: Only the cluster runs the feature producer, so only its kubelet.conf has the gates.
fix: From 4.9 bootstrap runs the producer too. Before that, set the FeatureGate after the install.
sources:
  - https://bugzilla.redhat.com/show_bug.cgi?id=1881057
  - https://github.com/openshift/machine-config-operator/pull/2668

release: "4.6"
platform: baremetal
install:
  manifests:
    - &latencySensitive
      apiVersion: config.openshift.io/v1
      kind: FeatureGate
      metadata: {name: cluster}
      spec: {featureSet: LatencySensitive}

variants:
  bug:
    expect:
      - &mastersStuck
        nodes:
          pool: master
          count: 3
          state: Degraded
          reason: '^machineconfig\.machineconfiguration\.openshift\.io "rendered-master-[0-9a-f]{32}" not found$'
      - pool: {name: worker, updated: 3, conditions: {Updated: True}}
      - &installFails
        operator:
          Available: False
          Degraded:
            status: "True"
            reason: ^RequiredPoolsFailed$
            message: >-
              ^Unable to apply \S+: timed out waiting for the condition during syncRequiredMachineConfigPools:
              pool master has not progressed to latest configuration: configuration status for pool master is empty:
              pool is degraded because nodes fail with "3 nodes are reporting degraded status on sync":
              "(Node master-\d is reporting: \\"machineconfig\.machineconfiguration\.openshift\.io
              \\\\\\"rendered-master-[0-9a-f]{32}\\\\\\" not found\\"(, )?){3}", retrying$
      - drift:
          path: /etc/kubernetes/kubelet.conf
          diff: '\+featureGates\.TopologyManager: true'
          machineConfig: ^98-master-generated-kubelet$
          input: FeatureGate/cluster

  dual-stack:
    summary: The report's own case, on a 4.6 build from before the workaround.
    values: {render: {gates: {leftOutOfSets: []}}}
    install: &dualStack
      config:
        networking:
          networkType: OVNKubernetes
          machineNetwork: [{cidr: 10.0.0.0/16}, {cidr: "fd00::/48"}]
          clusterNetwork: [{cidr: 10.128.0.0/14, hostPrefix: 23}, {cidr: "fd01::/48", hostPrefix: 64}]
          serviceNetwork: [172.30.0.0/16, "fd02::/112"]
      manifests:
        - {<<: *latencySensitive, spec: {featureSet: IPv6DualStackNoUpgrade}}
    expect:
      - *mastersStuck
      - *installFails
      - drift: {path: /etc/kubernetes/kubelet.conf, diff: '\+featureGates\.IPv6DualStack: true', input: FeatureGate/cluster}

  dual-stack-workaround:
    summary: 4.6 as shipped keeps that one gate from the kubelet.
    install: *dualStack
    expect: [healthy]

  after-install:
    summary: The same gate on day 2 is an ordinary rolling update.
    install: {manifests: []}
    steps:
      - expect: [healthy, nodes: {reboots: 0}]
      - apply: [*latencySensitive]
    expect:
      - healthy
      - nodes: {count: 6, reboots: 1, file: {path: /etc/kubernetes/kubelet.conf, matches: TopologyManager}}
      - never: {nodes: {pool: master, cordoned: true, atLeast: 2}}

  tech-preview:
    summary: A control. In 4.6 this set equals the default one.
    install:
      manifests:
        - {<<: *latencySensitive, spec: {featureSet: TechPreviewNoUpgrade}}
    expect: [healthy]

  fixed:
    release: "4.9"
    expect:
      - healthy
      - never: {nodes: {state: Degraded}}

  gate:
    summary: LatencySensitive is gone, so a gate of the user's own takes its place.
    smallest: {masters: 1, workers: 0}
    release: "4.20"
    install:
      manifests: []
      config: {featureSet: CustomNoUpgrade, featureGates: [MemoryQoS=true]}
    expect:
      - healthy
      - never: {nodes: {state: Degraded}}
      - nodes: {reboots: 0, file: {path: /etc/kubernetes/kubelet.conf, matches: 'MemoryQoS\W+true'}}
