apiVersion: mcosim/v1
kind: Scenario
name: day0
summary: Inputs on which the model is compared with real controllers. The expectations are not judged.

release: "4.20"
platform: none
variants:
  none:
    expect: &any [healthy]
  default-featuregate:
    install:
      manifests:
        - &gate {apiVersion: config.openshift.io/v1, kind: FeatureGate, metadata: {name: cluster}, spec: {}}
    expect: *any
  latency-sensitive:
    install: {manifests: [{<<: *gate, spec: {featureSet: LatencySensitive}}]}
    expect: *any
  dual-stack:
    install: {manifests: [{<<: *gate, spec: {featureSet: IPv6DualStackNoUpgrade}}]}
    expect: *any
  dual-stack-custom:
    install: {manifests: [{<<: *gate, spec: {featureSet: CustomNoUpgrade, customNoUpgrade: {enabled: [IPv6DualStack]}}}]}
    expect: *any
  tech-preview:
    install: {manifests: [{<<: *gate, spec: {featureSet: TechPreviewNoUpgrade}}]}
    expect: *any
  kubeletconfig:
    install:
      manifests:
        - apiVersion: machineconfiguration.openshift.io/v1
          kind: KubeletConfig
          metadata: {name: max-pods}
          spec:
            machineConfigPoolSelector: {matchLabels: {pools.operator.machineconfiguration.openshift.io/master: ""}}
            kubeletConfig: {maxPods: 500}
    expect: *any
  kargs:
    install:
      manifests:
        - apiVersion: machineconfiguration.openshift.io/v1
          kind: MachineConfig
          metadata: {name: 50-worker-nosmt, labels: {machineconfiguration.openshift.io/role: worker}}
          spec: {kernelArguments: [nosmt], config: {ignition: {version: 3.1.0}}}
    expect: *any
  proxy:
    install:
      config: &proxy
        proxy: {httpProxy: "http://proxy.example.com:3128", httpsProxy: "http://proxy.example.com:3128"}
    expect: *any
  proxy-skew:
    summary: The test reverses bootstrap's noProxy.
    install: {config: *proxy}
    expect: *any
  gate-skew:
    summary: The test turns one gate off in bootstrap's status.
    expect: *any
