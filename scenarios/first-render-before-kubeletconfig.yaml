apiVersion: mcosim/v1
kind: Scenario
name: first-render-before-kubeletconfig
summary: A pool's first rendered config lacks its day-0 KubeletConfig.
mechanism: An input changes, or a controller lags, around a render
components: [controller]
cause: The kubelet config producer waits for the pool's first render, so that render cannot wait for the producer.
fix: The producer no longer waits, and every render waits for the producer.
sources: [https://github.com/openshift/machine-config-operator/pull/5022]
provedOn: 7ff337a4f

release: "5.0"
since: "4.20"
requires: mco
smallest: {masters: 1, workers: 0}
variants:
  fixed:
    install:
      manifests:
        - apiVersion: machineconfiguration.openshift.io/v1
          kind: KubeletConfig
          metadata: {name: max-pods}
          spec:
            machineConfigPoolSelector: {matchLabels: {pools.operator.machineconfiguration.openshift.io/master: ""}}
            kubeletConfig: {maxPods: 500}
    expect:
      - healthy
      - nodes: {reboots: 0}
      - object: &target
          name: MachineConfigPool/master
          field: '{.spec.configuration.name} with {.spec.configuration.source[?(@.name=="99-master-generated-kubelet")].name}'
          matches: ^rendered-\S+ with 99-
      - never: {object: {<<: *target, matches: ^rendered-\S+ with\s*$}}
