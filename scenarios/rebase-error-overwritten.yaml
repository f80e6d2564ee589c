apiVersion: mcosim/v1
kind: Scenario
name: rebase-error-overwritten
summary: A node that cannot pull its OS image gives a reason that ends in `%!w(<nil>)`.
mechanism: Status or events mislead
components: [daemon]
cause: The daemon reports the failure in its MachineConfigNode, and the result of that write replaces the error.
fix: The write has an error variable of its own.
sources: [https://github.com/openshift/machine-config-operator/pull/5385]
provedOn: 7ff337a4f

release: "5.0"
since: "4.22"
requires: mco
smallest: {masters: 1, workers: 0}
install:
  config: {featureSet: TechPreviewNoUpgrade} # for the gate ImageModeStatusReporting
variants:
  fixed:
    steps:
      - fail: {node: master-0, step: os-image, error: manifest unknown, times: 5} # outlasts the retries of one update
      - apply:
          - apiVersion: machineconfiguration.openshift.io/v1
            kind: MachineConfig
            metadata: {name: 50-master-os, labels: {machineconfiguration.openshift.io/role: master}}
            spec: {osImageURL: "registry.example.com/site/os@sha256:1111111111111111111111111111111111111111111111111111111111111111"}
    expect:
      - once: {nodes: {state: Degraded, reason: 'failed to update OS (?s:.*)timed out waiting for the condition'}}
      - never: {nodes: {reason: '%!w'}}
      - healthy
