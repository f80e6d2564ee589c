apiVersion: mcosim/v1
kind: Scenario
name: kargs-several-in-one-string
summary: Two kernel arguments written as one list entry are applied, but cannot be removed.
mechanism: Kernel argument list handling
components: [daemon]
cause: The daemon asks rpm-ostree to delete the entry as one argument, and the booted command line has two.
fix: From 4.6 the daemon splits entries at white space outside quotes.
sources:
  - https://bugzilla.redhat.com/show_bug.cgi?id=1812649
  - https://github.com/openshift/machine-config-operator/pull/1563

release: "4.5"
steps:
  - apply:
      - apiVersion: machineconfiguration.openshift.io/v1
        kind: MachineConfig
        metadata: {name: 99-worker-args, labels: {machineconfiguration.openshift.io/role: worker}}
        spec: {kernelArguments: ["a=1 b=2"], config: {ignition: {version: 2.2.0}}}
  - expect: [healthy, nodes: {pool: worker, userArgs: [a=1, b=2]}]
  - delete: MachineConfig/99-worker-args

variants:
  bug:
    expect:
      - nodes:
          count: 1
          state: Degraded
          reason: ^exit status 1$
          log: No karg 'a=1 b=2' found
      - nodes: {pool: worker, userArgs: [a=1, b=2]}

  fixed:
    smallest: {masters: 1, workers: 1}
    values: {node: {kernelArgs: {split: true}}}
    expect:
      - healthy
      - nodes: {pool: worker, userArgs: [], reboots: 2}
