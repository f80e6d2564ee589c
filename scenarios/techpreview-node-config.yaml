apiVersion: mcosim/v1
kind: Scenario
name: techpreview-node-config
summary: TechPreview installs fail because an absent Node config and an empty one get different defaults.
mechanism: Both sides read it and get different values
components: [controller]
cause: Bootstrap has no Node config and uses a built-in one; the cluster has the payload's empty object.
fix: A revert, then the feature again with an empty built-in default.
sources:
  - https://issues.redhat.com/browse/OCPBUGS-1616
  - https://github.com/openshift/machine-config-operator/pull/3311
  - https://github.com/openshift/machine-config-operator/pull/3349

release: "4.12"
platform: gcp
# The templates gained this setting only after these builds; it would hide one of the two differences.
values: {render: {templates: {statusFrequency: false}}}
install:
  manifests:
    - &techPreview
      apiVersion: config.openshift.io/v1
      kind: FeatureGate
      metadata: {name: cluster}
      spec: {featureSet: TechPreviewNoUpgrade}

variants:
  bug:
    summary: The build that merged cgroup mode support.
    values: &cgroupSupport
      render:
        nodeConfig:
          whenAbsent: &builtIn {cgroupMode: v1, workerLatencyProfile: Default}
          cgroupsInBootstrapKubeletConfig: false
    expect:
      - nodes:
          pool: master
          count: 3
          state: Degraded
          reason: '^machineconfig\.machineconfiguration\.openshift\.io "rendered-master-[0-9a-f]{32}" not found$'
          log: "Transitioned from state: Done -> Degraded"
      - pool: {name: worker, conditions: {Updated: True}}
      - operator:
          Available: True
          Upgradeable: False
          Degraded:
            reason: ^RequiredPoolsFailed$
            message: >-
              ^Unable to apply \S+: error during syncRequiredMachineConfigPools: \[timed out waiting for the condition,
              error pool master is not ready, retrying\. Status: \(pool degraded: true total: 3, ready 0, updated: 0, unavailable: 3\)\]$
      - log: {matches: 'Generated machineconfig rendered-master-[0-9a-f]{32} from 6 configs'}
      - drift: {path: /etc/kubernetes/kubelet.conf, diff: nodeStatusUpdateFrequency, input: Node/cluster}
      - drift: {path: kernelArguments, diff: '-systemd\.unified_cgroup_hierarchy=0', input: Node/cluster}

  default-feature-set:
    summary: A control. With the default gates there is no 98 config to differ.
    values: *cgroupSupport
    install: {manifests: []}
    expect: [healthy]

  revert:
    summary: Without the feature the built-in default reaches workers alone.
    values:
      render:
        nodeConfig: {whenAbsent: {workerLatencyProfile: Default}, cgroups: never, gatesApplyItToAllPools: false}
    expect: [healthy]

  workaround:
    summary: A Node config manifest with a spec gives both sides the same object.
    values: *cgroupSupport
    install:
      manifests:
        - *techPreview
        - {apiVersion: config.openshift.io/v1, kind: Node, metadata: {name: cluster}, spec: *builtIn}
    expect: [healthy]

  fixed:
    smallest: {masters: 1, workers: 0}
    expect: [healthy]
