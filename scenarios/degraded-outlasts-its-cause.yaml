apiVersion: mcosim/v1
kind: Scenario
name: degraded-outlasts-its-cause
summary: The operator stays Degraded after its fault is repaired, for as long as the masters are updating.
mechanism: Status or events mislead
components: [operator]
cause: The operator clears the condition only at the end of a pass, and a pass ends by waiting for the master pool.
fix: Each task clears its own failure as soon as it succeeds.
sources: [https://github.com/openshift/machine-config-operator/pull/4791]
provedOn: 7ff337a4f

release: "5.0"
since: "4.16"
requires: mco
smallest: {masters: 1, workers: 0}

variants:
  fixed:
    steps:
      - {hold: master-0, wait: 0s}
      - apply: [{apiVersion: v1, kind: ConfigMap, metadata: {name: user-ca-bundle, namespace: openshift-config}, data: {ca-bundle.crt: no certificate}}]
      - apply:
          - apiVersion: machineconfiguration.openshift.io/v1
            kind: MachineConfig
            metadata: {name: 50-master-key, labels: {machineconfiguration.openshift.io/role: master}}
            spec: {config: {ignition: {version: 3.2.0}, passwd: {users: [{name: core, sshAuthorizedKeys: [ssh-ed25519 AAAA second]}]}}}
      - expect:
          - operator: {Degraded: {status: "True", reason: RenderConfigFailed}}
          - &updating {pool: {name: master, conditions: {Updating: True}}}
      - delete: ConfigMap/openshift-config/user-ca-bundle
      - expect: [*updating, operator: {Degraded: False}]
      - resume: master-0
    expect: [healthy]
