apiVersion: mcosim/v1
kind: Scenario
name: pool-reports-previous-os-stream
summary: A pool that has just moved to another OS stream reports its new config with the old stream.
mechanism: Status or events mislead
components: [controller]
cause: The stream is looked up from the config in the pool's previous status.
fix: The stream comes from the status that is being written.
sources: [https://github.com/openshift/machine-config-operator/pull/6154]
provedOn: 7ff337a4f

release: "5.0"
since: "5.0"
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
            nodeSelector: {matchLabels: {node-role.kubernetes.io/infra: ""}}
            osImageStream: {name: rhel-9}
    steps:
      # The wider selector adds sources, by which the checks tell the new config from the old.
      - patch:
          object: MachineConfigPool/infra
          merge:
            spec:
              osImageStream: {name: rhel-10}
              machineConfigSelector:
                matchLabels: null
                matchExpressions: [{key: machineconfiguration.openshift.io/role, operator: In, values: [worker, infra]}]
    expect:
      - healthy
      - object: &reports
          name: MachineConfigPool/infra
          field: "{.status.configuration.source[*].name} {.status.osImageStream.name}"
          matches: infra-generated-kubelet.* rhel-10$
      - never: {object: {<<: *reports, matches: infra-generated-kubelet.* rhel-9$}}
