apiVersion: mcosim/v1
kind: Scenario
name: kubeletconfig-generation-unobserved
summary: A KubeletConfig's status never says which generation has been applied.
mechanism: Status or events mislead
components: [controller]
cause: The controller never writes observedGeneration.
fix: Each write of the status records the generation, and a pool's render waits for it.
sources: [https://github.com/openshift/machine-config-operator/pull/4900]
provedOn: 7ff337a4f

release: "5.0"
since: "4.16"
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
            machineConfigPoolSelector: {matchLabels: {pools.operator.machineconfiguration.openshift.io/worker: ""}}
            kubeletConfig: {maxPods: 500}
    steps:
      - patch: {object: KubeletConfig/max-pods, merge: {spec: {kubeletConfig: {maxPods: 600}}}}
    expect:
      - healthy
      - object: {name: KubeletConfig/max-pods, field: "{.metadata.generation} {.status.observedGeneration}", equals: 2 2}
