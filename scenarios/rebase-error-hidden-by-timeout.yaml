apiVersion: mcosim/v1
kind: Scenario
name: rebase-error-hidden-by-timeout
summary: A node that cannot pull its OS image gives only a timeout as the reason.
mechanism: Status or events mislead
components: [daemon]
cause: The daemon retries the rebase, logs each error, and reports only that the retries ran out.
fix: The reason includes the last error of rpm-ostree.
sources: [https://github.com/openshift/machine-config-operator/pull/6413]
provedOn: 7ff337a4f

release: "5.0"
since: "4.22"
requires: mco
smallest: {masters: 1, workers: 0}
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
      - once: {nodes: {state: Degraded, reason: failed to update OS .*manifest unknown}}
      - healthy
