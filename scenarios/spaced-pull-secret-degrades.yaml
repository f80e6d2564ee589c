apiVersion: mcosim/v1
kind: Scenario
name: spaced-pull-secret-degrades
summary: The operator is Degraded once the cluster's pull secret is set to `{ }`, with a space.
mechanism: A generator fails, or ignores an input
components: [operator]
cause: >-
  The operator knows an empty secret only by the text `{}`. Another spelling is converted to `null`, which the merge
  with the internal registry's secret refuses. This was seen on upstream's own programs, and on no real cluster.
open: true
sources: [https://github.com/openshift/machine-config-operator/pull/5486]

release: "5.0"
since: "4.20"
requires: mco
smallest: {masters: 1, workers: 0}

variants:
  bug:
    steps:
      - patch: {object: Secret/openshift-config/pull-secret, merge: {data: {.dockerconfigjson: eyB9}}} # { }
    expect:
      - operator: {Degraded: {status: "True", reason: RenderConfigFailed, message: failed to merge global pull secret}}
