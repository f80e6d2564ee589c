apiVersion: mcosim/v1
kind: Scenario
name: kargs-delete-and-append-refused
summary: Changing the value of a kernel argument degrades the first node that tries.
mechanism: Kernel argument list handling
components: [outside]
cause: The daemon deletes the old value and appends the new one in a single call, which the host's rpm-ostree refuses.
fix: A later OS brought an rpm-ostree that takes both at once.
sources:
  - https://github.com/openshift/machine-config-operator/issues/1265
  - https://github.com/coreos/rpm-ostree/pull/1940

release: "4.4"
install:
  manifests:
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineConfig
      metadata: {name: 50-worker-hugepages, labels: {machineconfiguration.openshift.io/role: worker}}
      spec: {kernelArguments: [hugepages=32], config: {ignition: {version: 2.2.0}}}
steps:
  - &change {patch: {object: MachineConfig/50-worker-hugepages, merge: {spec: {kernelArguments: [hugepages=4]}}}}

variants:
  bug:
    expect:
      - &stuck
        nodes:
          name: worker-0
          state: Degraded
          reason: ^exit status 1$
          cordoned: true
          log: Cannot specify both --delete and --append
      - nodes: {pool: worker, args: [hugepages=32], reboots: 0}

  two-steps:
    summary: A workaround. Remove the argument, then add it anew. Converges, at two reboots a node.
    steps:
      - patch: {object: MachineConfig/50-worker-hugepages, merge: {spec: {kernelArguments: []}}}
      - *change
    expect:
      - healthy
      - nodes: {pool: worker, args: [hugepages=4], reboots: 2}

  revert:
    summary: Taking the change back does not converge. The cordoned node uses up maxUnavailable, so it never gets the new target.
    then:
      - &revert {patch: {object: MachineConfig/50-worker-hugepages, merge: {spec: {kernelArguments: [hugepages=32]}}}}
    expect:
      - *stuck
      - pool: {name: worker, updated: 2, degraded: 1}

  revert-and-retarget:
    summary: The repair. Also create the force file and set the node's desiredConfig by hand. Converges, at one reboot of that node.
    then:
      - *revert
      - edit: {node: worker-0, write: {/run/machine-config-daemon-force: {}}}
      - patch:
          object: Node/worker-0
          merge: {metadata: {annotations: {machineconfiguration.openshift.io/desiredConfig: $(pool.worker.target)}}}
    expect:
      - healthy
      - nodes: {name: worker-0, args: [hugepages=32], reboots: 1}
      - nodes: {pool: worker, count: 2, reboots: 0}

  fixed:
    values: {node: {os: {deletesAndAppends: true}}}
    expect:
      - healthy
      - nodes: {pool: worker, args: [hugepages=4], reboots: 1}
