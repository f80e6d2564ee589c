apiVersion: mcosim/v1
kind: Scenario
name: kargs-quoted-value-undeletable
summary: A kernel argument whose quoted value holds a space is applied, but cannot be removed.
mechanism: Kernel argument list handling
components: [outside]
cause: ostree splits the stored command line at every space, so it finds two halves and never the whole argument.
fix: The daemon got none; ostree 2024.5 does not split inside quotes.
sources:
  - https://github.com/openshift/machine-config-operator/pull/1912
  - https://github.com/coreos/rpm-ostree/issues/2159

release: "4.6"
steps:
  - apply:
      - apiVersion: machineconfiguration.openshift.io/v1
        kind: MachineConfig
        metadata: {name: 99-worker-args, labels: {machineconfiguration.openshift.io/role: worker}}
        spec: {kernelArguments: [baz=test, 'bar="hello world"'], config: {ignition: {version: 3.1.0}}}
  - expect: [healthy, &applied {nodes: {pool: worker, args: [baz=test, 'bar="hello world"']}}]
  - delete: MachineConfig/99-worker-args

variants:
  bug:
    expect:
      - nodes:
          count: 1
          state: Degraded
          reason: ^exit status 1$
          log: No karg 'bar="hello world"' found
      - *applied

  fixed:
    values: {node: {os: {understandsQuotes: true}}}
    expect:
      - healthy
      - nodes: {pool: worker, args: [], reboots: 2}
