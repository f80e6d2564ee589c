apiVersion: mcosim/v1
kind: Scenario
name: kargs-order-lost
summary: Huge page sizes and counts reach the command line in a random order, and nothing reports it.
mechanism: Kernel argument list handling
components: [daemon]
cause: The change that taught the daemon to split entries kept the pieces in a Go map, and appended them in its order.
fix: Before 4.6 shipped, the map became a list.
sources:
  - https://bugzilla.redhat.com/show_bug.cgi?id=1853890
  - https://github.com/openshift/machine-config-operator/pull/1899

release: "4.6"
values: {node: {kernelArgs: {strategy: difference}}} # as in July 2020
steps:
  - apply:
      - apiVersion: machineconfiguration.openshift.io/v1
        kind: MachineConfig
        metadata: {name: 50-worker-hugepages, labels: {machineconfiguration.openshift.io/role: worker}}
        spec:
          config: {ignition: {version: 3.1.0}}
          # Each count belongs to the size before it.
          kernelArguments: &inOrder
            - default_hugepagesz=1G
            - hugepagesz=1G
            - hugepages=4
            - hugepagesz=2M
            - hugepages=1024
            - intel_iommu=on
            - iommu=pt

variants:
  bug:
    values: {node: {kernelArgs: {shuffled: true}}}
    expect:
      - pool: {name: worker, updated: 3, conditions: {Updated: True, Degraded: False}}
      # A node may be lucky.
      - nodes: {pool: worker, atLeast: 1, state: Done, diverged: ^kernel arguments are reordered}

  fixed:
    smallest: {masters: 1, workers: 1}
    expect:
      - healthy
      - nodes: {pool: worker, userArgs: *inOrder}
