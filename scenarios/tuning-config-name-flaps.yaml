apiVersion: mcosim/v1
kind: Scenario
name: tuning-config-name-flaps
summary: When a tuning profile's labels match two pools, their rendered configs flip without end.
mechanism: Names or ordering decide the result
components: [outside]
cause: The tuning operator writes a config named after each node's pool, but on a change to a pool keeps only that of an arbitrary one.
fix: The operator sorts the pools, and writes nothing for labels that match more than one.
sources:
  - https://issues.redhat.com/browse/OCPBUGS-24792
  - https://github.com/openshift/cluster-node-tuning-operator/pull/875

release: "4.14"
producers:
  # A real operator prunes and writes again in quick succession, and a render falls in between
  # now and then. Here one always does: a config is pruned once its pool has rendered it.
  - &tuning
    name: tuning
    sides: [cluster]
    triggers: [MachineConfigPool]
    template: |
      {{$keep := ""}}
      {{range shuffle .pools}}{{if .metadata.labels.tuned}}{{$keep = .metadata.name}}{{end}}{{end}}
      {{range .pools}}{{if .metadata.labels.tuned}}
      {{$name := print "50-nto-" .metadata.name}}{{$rendered := false}}
      {{range .spec.configuration.source}}{{if eq .name $name}}{{$rendered = true}}{{end}}{{end}}
      {{if or (eq .metadata.name $keep) (not $rendered)}}
      ---
      apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineConfig
      metadata: {name: {{$name}}, labels: {machineconfiguration.openshift.io/role: rt}}
      spec: {kernelArguments: [skew_tick=1]}
      {{end}}{{end}}{{end}}
steps:
  - &labelA {patch: {object: Node/worker-0, merge: {metadata: {labels: {node-role.kubernetes.io/rt-a: ""}}}}}
  - patch: {object: Node/worker-1, merge: {metadata: {labels: {node-role.kubernetes.io/rt-b: ""}}}}
  - apply:
      # The model has no Tuned, so a label marks the pools that the profile matches.
      - &poolA
        apiVersion: machineconfiguration.openshift.io/v1
        kind: MachineConfigPool
        metadata: {name: rt-a, labels: {tuned: rt}}
        spec:
          nodeSelector: {matchLabels: {node-role.kubernetes.io/rt-a: ""}}
          machineConfigSelector: &rt
            matchExpressions: [{key: machineconfiguration.openshift.io/role, operator: In, values: [worker, rt]}]
      - <<: *poolA
        metadata: {name: rt-b, labels: {tuned: rt}}
        spec: {nodeSelector: {matchLabels: {node-role.kubernetes.io/rt-b: ""}}, machineConfigSelector: *rt}

variants:
  bug:
    expect:
      - settles: false
      - once: {object: {name: MachineConfig/50-nto-rt-a}}
      - once: {object: {name: MachineConfig/50-nto-rt-b}}
      - nodes: {name: worker-0, cmdline: skew_tick=1}

  one-pool:
    summary: A control. With one matching pool there is nothing to choose.
    steps: [*labelA, apply: [*poolA]]
    expect:
      - healthy
      - nodes: {name: worker-0, reboots: 1, cmdline: skew_tick=1}

  fixed:
    producers:
      - <<: *tuning
        template: |
          {{$matching := ""}}
          {{range .pools}}{{if .metadata.labels.tuned}}{{$matching = trim (print $matching " " .metadata.name)}}{{end}}{{end}}
          {{if and $matching (eq (len (split " " $matching)) 1)}}
          apiVersion: machineconfiguration.openshift.io/v1
          kind: MachineConfig
          metadata: {name: 50-nto-{{$matching}}, labels: {machineconfiguration.openshift.io/role: rt}}
          spec: {kernelArguments: [skew_tick=1]}
          {{end}}
    expect:
      - healthy
      - never: {object: {name: MachineConfig/50-nto-rt-a}}
