apiVersion: mcosim/v1
kind: Scenario
name: empty-pull-secret-degrades
summary: The operator is Degraded once the cluster's pull secret is set to `{}`.
mechanism: A generator fails, or ignores an input
components: [operator]
cause: To merge the secret with the internal registry's, the operator converts it. With no `auths` that gives `null`, which the merge refuses.
fix: The operator does not merge an empty secret. Later the secret's decoder learnt to read `{}` too, and either change is enough.
sources:
  - https://github.com/openshift/machine-config-operator/pull/5486
  - https://github.com/openshift/machine-config-operator/commit/006070e75
provedOn: 7ff337a4f

release: "5.0"
since: "4.22"
requires: mco
smallest: {masters: 1, workers: 0}

variants:
  fixed:
    steps:
      - expect: [object: &merged {name: ControllerConfig/machine-config-controller, field: .spec, matches: '"internalRegistryPullSecret":"'}]
      - name: emptied
        patch: {object: Secret/openshift-config/pull-secret, merge: {data: {.dockerconfigjson: e30=}}} # {}
    expect:
      - healthy
      - {since: emptied, never: {operator: {Degraded: True}}}
      - not: {object: *merged}
      - nodes: {reboots: 0, file: {path: /var/lib/kubelet/config.json, matches: '^\{\}\s*$'}}
