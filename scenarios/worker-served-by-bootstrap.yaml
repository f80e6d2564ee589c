apiVersion: mcosim/v1
kind: Scenario
name: worker-served-by-bootstrap
summary: Workers that boot early get their config from the bootstrap server.
mechanism: The server hands out the wrong config
components: [server]
cause: That server answers for any pool, with what it rendered before there was a cluster.
fix: From 4.4 it serves masters only, and workers ask again until the cluster's server answers.
sources:
  - https://bugzilla.redhat.com/show_bug.cgi?id=1796147
  - https://github.com/openshift/machine-config-operator/pull/1421

# In the report, what was out of date was the credentials that came with the config
# ("cannot create certificate signing request: Unauthorized"). The model's never
# expire, so here it is the config itself: bootstrap does not read this KubeletConfig.
release: "4.4"
values: {server: {bootstrapMastersOnly: false}}
install:
  earlyWorkers: true
  manifests:
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: KubeletConfig
      metadata: {name: max-pods}
      spec:
        # Pools had no label with their name yet, and only master has this one.
        machineConfigPoolSelector:
          matchExpressions: [{key: operator.machineconfiguration.openshift.io/required-for-upgrade, operator: DoesNotExist}]
        kubeletConfig: {maxPods: 500}

variants:
  bug:
    expect:
      - nodes: {pool: worker, count: 3, state: Degraded, reason: '"rendered-worker-[0-9a-f]{32}" not found'}
      - pool: {name: master, updated: 3, conditions: {Updated: True}}
      - drift: {pool: worker, path: /etc/kubernetes/kubelet.conf, input: KubeletConfig/max-pods}

  late-workers:
    summary: The other order. Workers boot once the cluster's server has taken over.
    install: {earlyWorkers: false}
    expect:
      - healthy
      - &servedByCluster {nodes: {pool: worker, reboots: 0, file: {path: /etc/kubernetes/kubelet.conf, matches: 'maxPods\W+500'}}}

  fixed:
    values: {server: {bootstrapMastersOnly: true}}
    expect:
      - healthy
      - log: {from: server, matches: refusing to serve bootstrap configuration to pool "worker"}
      - *servedByCluster

  gate:
    summary: Today bootstrap reads a KubeletConfig too, so the config that it lacks is one that comes later.
    smallest: {masters: 1, workers: 1}
    release: "4.20"
    values: {server: {bootstrapMastersOnly: true}}
    install:
      manifests: []
      cluster:
        apply:
          - apiVersion: machineconfiguration.openshift.io/v1
            kind: MachineConfig
            metadata: {name: 50-worker-late, labels: {machineconfiguration.openshift.io/role: worker}}
            spec: {kernelArguments: [nosmt]}
    expect:
      - healthy
      - nodes: {pool: worker, reboots: 0, cmdline: nosmt}
