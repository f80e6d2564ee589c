apiVersion: mcosim/v1
kind: Scenario
name: kubeletconfig-keeps-old-gates
summary: A change of feature gates never reaches the kubelets of a pool that has a KubeletConfig.
mechanism: A generator fails, or ignores an input
components: [controller]
cause: The KubeletConfig has not changed, so its generated config is kept, and overrides the one with the new gates.
fix: The config is generated again when its feature gates differ from the cluster's.
sources: [https://github.com/openshift/machine-config-operator/pull/5228]
provedOn: 7ff337a4f

release: "5.0"
since: "4.20"
requires: mco
smallest: {masters: 1, workers: 0}
variants:
  fixed:
    install:
      config: {featureSet: CustomNoUpgrade, featureGates: [ExampleGate=false]}
      manifests:
        - apiVersion: machineconfiguration.openshift.io/v1
          kind: KubeletConfig
          metadata: {name: max-pods}
          spec:
            machineConfigPoolSelector: {matchLabels: {pools.operator.machineconfiguration.openshift.io/master: ""}}
            kubeletConfig: {maxPods: 500}
    steps:
      - patch: {object: FeatureGate/cluster, merge: {spec: {customNoUpgrade: {enabled: [ExampleGate], disabled: null}}}}
    expect:
      - healthy
      - nodes: {pool: master, file: {path: /etc/kubernetes/kubelet.conf, matches: 'ExampleGate\W+true(?s:.*)maxPods\W+500'}}
