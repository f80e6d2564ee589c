apiVersion: mcosim/v1
kind: Scenario
name: pull-secret-whitespace
summary: The same pull secret, formatted another way, gives every pool a new config.
mechanism: Both sides read it and get different values
components: [controller]
cause: The template takes the secret's bytes as they are.
fix: Before 4.1 shipped, the JSON was compacted first.
sources:
  - https://github.com/openshift/machine-config-operator/pull/181

release: "4.1"
platform: azure
steps:
  - patch:
      object: Secret/openshift-config/pull-secret
      # The install's own credentials, with spaces.
      merge: {data: {.dockerconfigjson: eyAiYXV0aHMiOiB7ICJyZWdpc3RyeS5leGFtcGxlLmNvbSI6IHsgImF1dGgiOiAiWlhoaGJYQnNaVHBsZUdGdGNHeGwiIH0gfSB9}}

variants:
  bug:
    summary: The fix names no failure, so this one is inferred.
    values: {render: {templates: {compactsPullSecret: false}}}
    expect:
      - healthy
      - nodes: {count: 6, file: {path: &secret /var/lib/kubelet/config.json, matches: '^\{ "auths": '}}

  fixed:
    smallest: {masters: 1, workers: 0}
    expect:
      - healthy
      - nodes: {reboots: 0, file: {path: *secret, matches: '^\{"auths":'}}
