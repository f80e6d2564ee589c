apiVersion: mcosim/v1
kind: Scenario
name: node-config-shadowed
summary: With a feature set on, a new worker latency profile never reaches the workers.
mechanism: A generator fails, or ignores an input
components: [controller]
cause: The 97 and 98 configs each hold a whole kubelet.conf, and only 97, which loses the merge, is written anew.
fix: From 4.14 a change to the Node config also runs the feature producer.
sources:
  - https://issues.redhat.com/browse/OCPBUGS-17433
  - https://github.com/openshift/machine-config-operator/pull/3846

release: "4.13"
install: {config: {featureSet: TechPreviewNoUpgrade}}
steps:
  - patch: {object: Node.config/cluster, merge: {spec: {workerLatencyProfile: MediumUpdateAverageReaction}}}

variants:
  bug:
    expect: &shadowed
      - healthy
      - log: {from: node-config, matches: Applied Node configuration 97-worker-generated-kubelet, count: 2}
      - log: {from: feature-gate, matches: Applied FeatureSet cluster on MachineConfigPool worker, count: 1}
      - nodes: {pool: worker, reboots: 0, file: {path: /etc/kubernetes/kubelet.conf, matches: 'nodeStatusUpdateFrequency\W+10s'}}

  default-feature-set:
    summary: A control. There is no 98 config to hide the 97 one.
    install: {config: {featureSet: null}}
    expect: &applied
      - healthy
      - nodes: {pool: worker, reboots: 1, file: {path: /etc/kubernetes/kubelet.conf, matches: 'nodeStatusUpdateFrequency\W+20s'}}

  restarted:
    summary: The setting arrives whenever the producer next runs, as after a restart of the controller.
    then:
      - expect: *shadowed
      - restart: feature-gate
    expect: *applied

  fixed:
    smallest: {masters: 1, workers: 1}
    release: "4.14"
    expect: *applied
