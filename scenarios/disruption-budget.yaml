apiVersion: mcosim/v1
kind: Scenario
name: disruption-budget
summary: A PodDisruptionBudget that allows no eviction holds a rollout at its first node until it is lifted.
mechanism: A change is paused, refused or ignored
components: [outside]
cause: An update drains the node first, and the API server refuses to evict a pod that the budget needs.
fix: This is by design; relax or delete the budget, and the drain goes on.
sources:
  - https://kubernetes.io/docs/concepts/workloads/pods/disruptions/
  - https://github.com/openshift/machine-config-operator/blob/release-4.12/docs/MachineConfigController.md

requires: kind
release: "4.12"
steps:
  - apply:
      - &pod
        apiVersion: v1
        kind: Pod
        metadata: {name: database-0, namespace: default, labels: &app {app: database}}
        spec: &podSpec
          nodeName: worker-0
          terminationGracePeriodSeconds: 0
          tolerations: [{key: mcosim.dev/fake-node, operator: Exists}]
          containers: [{name: database, image: registry.example.com/database}]
        status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
      - <<: *pod
        metadata: {name: database-1, namespace: default, labels: *app}
        spec: {<<: *podSpec, nodeName: worker-1}
      - apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: database, namespace: default}
        spec: {minAvailable: 2, selector: {matchLabels: *app}}
  - apply:
      - apiVersion: machineconfiguration.openshift.io/v1
        kind: MachineConfig
        metadata: {name: 99-worker-nosmt, labels: {machineconfiguration.openshift.io/role: worker}}
        spec: {kernelArguments: [nosmt], config: {ignition: {version: 3.1.0}}}

variants:
  bug:
    summary: From 4.11 a controller drains at the daemon's request.
    expect: &controllerBlocked
      - nodes: {name: worker-0, cordoned: true, state: Degraded, reason: "^failed to drain node: worker-0 after 1 hour"}
      - log: {from: drain-controller, matches: &refusal 'evicting pods/"database-0".*disruption budget'}
      - &nothingMoved {nodes: {pool: worker, updated: false, reboots: 0}}
      - &podStays {object: {name: Pod/default/database-0}}

  daemon-drains:
    summary: Before that the daemon evicts by itself. Lifting the budget converges, at one reboot a node.
    release: "4.6"
    then:
      - expect:
          - nodes: {name: worker-0, cordoned: true, state: Degraded, reason: "^failed to drain node : worker-0 after 1 hour", log: *refusal}
          - *nothingMoved
          - *podStays
      - &lift {delete: PodDisruptionBudget/default/database}
    expect: &rolledOut
      - healthy
      - nodes: {pool: worker, args: [nosmt], reboots: 1}
      - object: {name: Pod/default/database-0, absent: true}
      - object: {name: Pod/default/database-1, absent: true}

  fixed:
    summary: Lifting the budget converges, at one reboot a node.
    then: [expect: *controllerBlocked, *lift]
    expect: *rolledOut
