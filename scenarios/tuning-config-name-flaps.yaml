apiVersion: mcosim/v1
kind: Scenario
name: tuning-config-name-flaps
summary: When a tuning profile's labels match two pools, nodes reboot without end.
mechanism: Names or ordering decide the result
cause: On every change to a pool the tuning operator keeps only the config named after an arbitrary matching pool, and each rollout changes a pool.
fix: The operator sorts the pools, and writes nothing for labels that match more than one.
sources:
  - https://issues.redhat.com/browse/OCPBUGS-24792
  - https://github.com/openshift/cluster-node-tuning-operator/pull/875

release: "4.14"
# In a small pool the flapping soon ends by luck.
install: {config: {compute: [{name: worker, replicas: 16}]}}
producers:
  # The nodes are in pool rt, so 50-nto-rt is the config that is written, and pruned unless $keep is rt.
  - &tuning
    name: tuning
    sides: [cluster]
    triggers: [MachineConfigPool]
    template: |
      {{$keep := ""}}
      {{range $pool := shuffle .pools}}{{range .spec.machineConfigSelector.matchExpressions}}
        {{if has .values "rt"}}{{$keep = $pool.metadata.name}}{{end}}
      {{end}}{{end}}
      {{if eq $keep "rt"}}
      apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineConfig
      metadata: {name: 50-nto-rt, labels: {machineconfiguration.openshift.io/role: rt}}
      spec: {kernelArguments: [skew_tick=1]}
      {{end}}
steps:
  - apply:
      - &pool
        apiVersion: machineconfiguration.openshift.io/v1
        kind: MachineConfigPool
        metadata: {name: rt}
        spec:
          nodeSelector: {matchLabels: {node-role.kubernetes.io/worker: ""}}
          machineConfigSelector: &rt
            matchExpressions: [{key: machineconfiguration.openshift.io/role, operator: In, values: [worker, rt]}]
      - <<: *pool
        metadata: {name: spare}
        spec: {nodeSelector: {matchLabels: {node-role.kubernetes.io/spare: ""}}, machineConfigSelector: *rt}

variants:
  bug:
    expect:
      - settles: false
      - pool: {name: rt, conditions: {Updating: True}}
      - once: {object: {name: MachineConfig/50-nto-rt}}
      - nodes: {name: worker-0, log: "--delete.*skew_tick=1"}

  one-pool:
    summary: A control. With one matching pool there is nothing to choose.
    steps: [apply: [*pool]]
    expect:
      - healthy
      - nodes: {pool: worker, reboots: 1, cmdline: skew_tick=1}

  fixed:
    producers:
      - <<: *tuning
        template: |
          {{$matching := ""}}
          {{range $pool := .pools}}{{range .spec.machineConfigSelector.matchExpressions}}
            {{if has .values "rt"}}{{$matching = print $matching $pool.metadata.name}}{{end}}
          {{end}}{{end}}
          {{if eq $matching "rt"}}
          apiVersion: machineconfiguration.openshift.io/v1
          kind: MachineConfig
          metadata: {name: 50-nto-rt, labels: {machineconfiguration.openshift.io/role: rt}}
          spec: {kernelArguments: [skew_tick=1]}
          {{end}}
    expect:
      - healthy
      - never: {object: {name: MachineConfig/50-nto-rt}}
