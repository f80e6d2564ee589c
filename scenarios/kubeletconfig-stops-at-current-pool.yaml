apiVersion: mcosim/v1
kind: Scenario
name: kubeletconfig-stops-at-current-pool
summary: A KubeletConfig for several pools leaves some with an older controller's config, which holds up an upgrade.
mechanism: A generator fails, or ignores an input
components: [controller]
cause: The sync ends at the first pool whose generated config is up to date.
fix: The sync goes on to the next pool.
sources: [https://github.com/openshift/machine-config-operator/pull/5898]
provedOn: 7ff337a4f

release: "5.0"
since: "4.22"
requires: mco
smallest: {masters: 1, workers: 0}
variants:
  fixed:
    install:
      manifests:
        - &pool
          apiVersion: machineconfiguration.openshift.io/v1
          kind: MachineConfigPool
          metadata: {name: infra}
          spec:
            machineConfigSelector: {matchExpressions: [{key: &role machineconfiguration.openshift.io/role, operator: In, values: [worker, infra]}]}
            nodeSelector: {matchLabels: {node-role.kubernetes.io/infra: ""}}
        - <<: *pool
          metadata: {name: storage}
          spec:
            machineConfigSelector: {matchExpressions: [{key: *role, operator: In, values: [worker, storage]}]}
            nodeSelector: {matchLabels: {node-role.kubernetes.io/storage: ""}}
        - apiVersion: machineconfiguration.openshift.io/v1
          kind: KubeletConfig
          metadata: {name: every-pool}
          spec:
            machineConfigPoolSelector: {matchExpressions: [{key: example.com/exempt, operator: DoesNotExist}]}
            kubeletConfig: {maxPods: 500}
    steps:
      # As in the middle of an upgrade. The list of pools may start anywhere, so a current pool lies between these two either way round.
      - patch:
          object: MachineConfig/99-infra-generated-kubelet
          merge: &outdated {metadata: {annotations: {machineconfiguration.openshift.io/generated-by-controller-version: 0123abcd}}}
        wait: 0s
      - {patch: {object: MachineConfig/99-storage-generated-kubelet, merge: *outdated}, wait: 0s}
      # This syncs each KubeletConfig once.
      - patch: {object: Node.config/cluster, merge: {spec: {workerLatencyProfile: Default}}}
    expect:
      - healthy
      - object: {name: MachineConfig/99-infra-generated-kubelet}
      - object: {name: MachineConfig/99-storage-generated-kubelet}
      - object: {name: MachineConfig/99-*-generated-kubelet, field: .metadata.annotations, matches: 0123abcd, count: 0}
