apiVersion: mcosim/v1
kind: Scenario
name: pool-uid-flips-merge-order
summary: The two sides merge the same files in another order, and so arrive at another name.
mechanism: Names or ordering decide the result
components: [controller]
cause: The registries config has the pool's UID in its name, and pools have no UID at bootstrap.
fix: From 4.6 generated names say "generated" where the UID was.
sources:
  - https://bugzilla.redhat.com/show_bug.cgi?id=1826150
  - https://github.com/openshift/machine-config-operator/pull/1756

release: "4.5"
install:
  config:
    # Without a mirror the registries config is empty, and its place does not matter.
    imageContentSources: [{source: registry.example.com/ocp, mirrors: [mirror.example.com/ocp]}]
  manifests:
    # The report's 99-master-etc-chrony-conf failed one install in 16, when the UID began with f.
    # This name sorts after bootstrap's 99-master--registries and before that of every UID.
    - &chrony
      apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineConfig
      metadata: {name: 99-master-0-chrony-conf, labels: &master {machineconfiguration.openshift.io/role: master}}
      spec:
        config:
          ignition: {version: 2.2.0}
          storage:
            files: [{filesystem: root, path: /etc/chrony.conf, mode: 0644, contents: {source: "data:,pool%20ntp.example.com"}}]

variants:
  bug:
    expect:
      - nodes: {pool: master, count: 3, state: Degraded, reason: '"rendered-master-[0-9a-f]{32}" not found'}
      - drift: {change: order, diff: /etc/(chrony|containers/registries)\.conf}
      - not: {drift: {change: content}}
      - not: {drift: {change: added}}

  sorts-last:
    summary: A control. This name comes after every UID, as it does after none.
    install:
      manifests: [{<<: *chrony, metadata: {name: 99-master-ntp, labels: *master}}]
    expect: [healthy]

  fixed:
    smallest: {masters: 1, workers: 0}
    release: "4.6"
    expect: [healthy]
