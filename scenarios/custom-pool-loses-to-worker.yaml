apiVersion: mcosim/v1
kind: Scenario
name: custom-pool-loses-to-worker
summary: The nodes of a custom pool get the workers' kubelet settings in place of their own.
mechanism: Names or ordering decide the result
components: [controller]
cause: The pool inherits the workers' configs, and 99-infra-generated-kubelet sorts before 99-worker-generated-kubelet.
fix: From 4.15 the workers' configs are merged first.
sources:
  - https://issues.redhat.com/browse/MCO-772
  - https://github.com/openshift/machine-config-operator/pull/4015

release: "4.14"
install:
  manifests:
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: KubeletConfig
      metadata: {name: worker}
      spec:
        machineConfigPoolSelector: {matchLabels: {pools.operator.machineconfiguration.openshift.io/worker: ""}}
        kubeletConfig: {maxPods: 500}
steps:
  - apply:
      - apiVersion: machineconfiguration.openshift.io/v1
        kind: MachineConfigPool
        metadata: {name: infra, labels: &infra {pools.operator.machineconfiguration.openshift.io/infra: ""}}
        spec:
          nodeSelector: {matchLabels: &infraRole {node-role.kubernetes.io/infra: ""}}
          machineConfigSelector:
            matchExpressions: [{key: machineconfiguration.openshift.io/role, operator: In, values: [worker, infra]}]
      - apiVersion: machineconfiguration.openshift.io/v1
        kind: KubeletConfig
        metadata: {name: infra}
        spec: {machineConfigPoolSelector: {matchLabels: *infra}, kubeletConfig: {maxPods: 100}}
  - patch: {object: Node/worker-0, merge: {metadata: {labels: *infraRole}}}

variants:
  bug:
    expect:
      - healthy
      - pool: {name: infra, updated: 1}
      - nodes: {name: worker-0, file: &workers {path: /etc/kubernetes/kubelet.conf, matches: 'maxPods\W+500'}}

  fixed:
    smallest: {masters: 1, workers: 2}
    release: "4.15"
    expect:
      - healthy
      - nodes: {name: worker-0, file: {path: /etc/kubernetes/kubelet.conf, matches: 'maxPods\W+100'}}
      - nodes: {name: worker-1, reboots: 0, file: *workers}
