apiVersion: mcosim/v1
kind: Scenario
name: custom-pool-boot-ignores-expressions
summary: A machine that boots from a custom pool's config never joins the pool if the pool selects nodes by an expression.
mechanism: A change is paused, refused or ignored
components: [controller]
cause: The controller gives such a node only the selector's matchLabels.
fix: The controller also makes a label of each expression that allows one value.
sources: [https://github.com/openshift/machine-config-operator/pull/5899]
provedOn: 7ff337a4f

release: "5.0"
since: "4.22"
requires: mco
smallest: {masters: 1, workers: 0}
variants:
  fixed:
    install:
      manifests:
        - apiVersion: machineconfiguration.openshift.io/v1
          kind: MachineConfigPool
          metadata: {name: infra}
          spec:
            machineConfigSelector: {matchLabels: {machineconfiguration.openshift.io/role: worker}}
            nodeSelector:
              matchExpressions:
                - {key: node-role.kubernetes.io/infra, operator: Exists}
                - {key: example.com/rack, operator: In, values: [east]}
    steps:
      - addMachine: {name: infra-0, pool: infra}
      # A real kubelet registers as a worker, whichever pool its config came from.
      - patch: {object: Node/infra-0, merge: {metadata: {labels: {node-role.kubernetes.io/infra: null, node-role.kubernetes.io/worker: ""}}}}
    expect:
      - healthy
      - object: {name: Node/infra-0, field: .metadata.labels, matches: 'example\.com/rack\W+east.*node-role\.kubernetes\.io/infra'}
      - pool: {name: infra, machines: 1, updated: 1}
      - nodes: {reboots: 0}
