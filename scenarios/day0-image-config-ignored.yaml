apiVersion: mcosim/v1
kind: Scenario
name: day0-image-config-ignored
summary: Registry settings among the install manifests are read in the cluster but not at bootstrap.
mechanism: One side does not read an input
components: [controller]
cause: Bootstrap runs the registries producer on mirror rules alone, so only the cluster's registries.conf follows the Image.
fix: From 4.6 bootstrap reads the Image too.
sources:
  - https://bugzilla.redhat.com/show_bug.cgi?id=1835233
  - https://github.com/openshift/machine-config-operator/pull/1866

release: "4.5"
install:
  manifests:
    - &insecureRegistry
      apiVersion: config.openshift.io/v1
      kind: Image
      metadata: {name: cluster}
      spec: {registrySources: {insecureRegistries: [lab.example.com]}}

variants:
  bug:
    expect:
      - nodes: {pool: master, count: 3, state: Degraded, reason: '"rendered-master-[0-9a-f]{32}" not found'}
      - pool: {name: worker, updated: 3, conditions: {Updated: True}}
      - log: {from: bootstrap, matches: unhandled Image$}
      - drift: {path: /etc/containers/registries.conf, diff: '\+.*lab\.example\.com', machineConfig: -registries$, input: Image/cluster}

  after-install:
    summary: A workaround. On day 2 the same object is an ordinary rolling update.
    install: {manifests: []}
    steps: [apply: [*insecureRegistry]]
    expect:
      - healthy
      - nodes: {count: 6, reboots: 1, file: &listed {path: /etc/containers/registries.conf, matches: lab\.example\.com}}

  fixed:
    smallest: {masters: 1, workers: 0}
    release: "4.6"
    expect:
      - healthy
      - nodes: {reboots: 0, file: *listed}
