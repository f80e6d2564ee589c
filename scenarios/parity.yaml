apiVersion: mcosim/v1
kind: Scenario
name: parity
summary: No bug. Bootstrap and the cluster agree on a spread of day-0 inputs, and nodes follow on day 2.

release: "4.20"
platform: aws
install:
  config:
    proxy: {httpProxy: "http://proxy.example.com:3128", httpsProxy: "http://proxy.example.com:3128", noProxy: .internal.example.com}
    additionalTrustBundle: |
      -----BEGIN CERTIFICATE-----
      dGhlIENBIG9mIHRoZSBwcm94eQ==
      -----END CERTIFICATE-----
    imageContentSources:
      - {source: registry.example.com/ocp, mirrors: [mirror.example.com/ocp]}
  manifests:
    - apiVersion: config.openshift.io/v1
      kind: FeatureGate
      metadata: {name: cluster}
      spec: {featureSet: TechPreviewNoUpgrade}
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: KubeletConfig
      metadata: {name: max-pods}
      spec:
        machineConfigPoolSelector: &masters {matchLabels: {pools.operator.machineconfiguration.openshift.io/master: ""}}
        kubeletConfig: {maxPods: 500}
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: ContainerRuntimeConfig
      metadata: {name: log-level}
      spec:
        machineConfigPoolSelector: *masters
        containerRuntimeConfig: {logLevel: debug}
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineConfig
      metadata: {name: 50-master-site, labels: {machineconfiguration.openshift.io/role: master}}
      spec:
        kernelArguments: [audit=1]
        config:
          ignition: {version: 3.1.0}
          storage:
            files: [{path: /etc/site.conf, mode: 0644, contents: {source: "data:,lab"}}]
          systemd:
            units: [{name: site.service, enabled: true, contents: "[Service]\nExecStart=/bin/true\n[Install]\nWantedBy=multi-user.target\n"}]

steps:
  - expect:
      - healthy
      - nodes: {count: 6, reboots: 0}
      - nodes: {pool: master, cmdline: audit=1, file: {path: /etc/site.conf, matches: lab}}
      - nodes: {pool: master, file: {path: /etc/kubernetes/kubelet.conf, matches: 'maxPods"?: 500'}}
      - nodes: {file: {path: /etc/containers/registries.conf, matches: mirror\.example\.com}}
  - apply:
      - apiVersion: machineconfiguration.openshift.io/v1
        kind: MachineConfig
        metadata: {name: 50-worker-nosmt, labels: {machineconfiguration.openshift.io/role: worker}}
        spec: {kernelArguments: [nosmt], config: {ignition: {version: 3.1.0}}}
  - addMachine: {name: worker-new}

variants:
  # Named so that `--all --variant fixed`, the gate for a build, includes it.
  fixed:
    expect:
      - healthy
      - nodes: {pool: worker, count: 4, cmdline: nosmt}
      - nodes: {pool: worker, count: 3, reboots: 1}
      - nodes: {pool: master, reboots: 0}
      - never: {nodes: {cordoned: true, atLeast: 2}}
      - never: {nodes: {state: Degraded}}
