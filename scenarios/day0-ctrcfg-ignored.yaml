apiVersion: mcosim/v1
kind: Scenario
name: day0-ctrcfg-ignored
summary: A ContainerRuntimeConfig for masters among the install manifests is read in the cluster but not at bootstrap.
mechanism: One side does not read an input
components: [controller]
cause: Only the cluster runs the container runtime producer, so only its config has the CRI-O drop-in.
fix: From 4.10 bootstrap runs the producer too.
sources:
  - https://github.com/openshift/machine-config-operator/pull/2875

release: "4.9"
platform: gcp
install:
  manifests:
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: ContainerRuntimeConfig
      metadata: {name: pids-limit}
      spec:
        machineConfigPoolSelector: {matchLabels: {pools.operator.machineconfiguration.openshift.io/master: ""}}
        containerRuntimeConfig: {pidsLimit: 100000}

variants:
  bug:
    summary: The fix names no failure, so this one is inferred.
    expect:
      - nodes: {pool: master, count: 3, state: Degraded, reason: 'rendered-master-[0-9a-f]{32}'}
      - drift: {path: &dropin /etc/crio/crio.conf.d/01-ctrcfg-pidsLimit, change: added, input: ContainerRuntimeConfig/pids-limit}

  fixed:
    smallest: {masters: 1, workers: 0}
    release: "4.10"
    expect:
      - healthy
      - nodes: {pool: master, reboots: 0, file: {path: *dropin, matches: "100000"}}
