apiVersion: mcosim/v1
kind: Scenario
name: day0-icsp-ignored
summary: Mirror rules among the install manifests are read in the cluster but not at bootstrap.
mechanism: One side does not read an input
components: [controller]
cause: Only the cluster runs the registries producer, so the masters boot with no mirrors.
fix: Before 4.2 shipped, bootstrap was made to run the producer too.
sources:
  - https://github.com/openshift/machine-config-operator/pull/1014

release: "4.2"
platform: none
install:
  config:
    imageContentSources: [{source: registry.example.com/ocp, mirrors: [mirror.example.com/ocp]}]

variants:
  bug:
    summary: The fix names no message, so this one is inferred.
    values: {render: {producers: {registries: {runs: cluster}}}}
    expect:
      - nodes: {pool: master, count: 3, state: Degraded, reason: 'rendered-master-[0-9a-f]{32}'}
      - drift: {path: /etc/containers/registries.conf, diff: '\+.*mirror\.example\.com'}

  fixed:
    smallest: {masters: 1, workers: 0}
    expect:
      - healthy
      - nodes: {reboots: 0, file: {path: /etc/containers/registries.conf, matches: mirror\.example\.com}}
