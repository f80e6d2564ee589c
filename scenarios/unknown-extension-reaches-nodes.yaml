apiVersion: mcosim/v1
kind: Scenario
name: unknown-extension-reaches-nodes
summary: A MachineConfig with an unknown extension is rolled out, and degrades a node.
mechanism: A change is paused, refused or ignored
components: [controller]
cause: Only the daemon checks the names of extensions, in the middle of its update.
fix: The controller refuses to render the config, so deleting it is all the repair that is needed.
sources: [https://github.com/openshift/machine-config-operator/pull/4763]
provedOn: 7ff337a4f

release: "5.0"
since: "4.16"
requires: mco
smallest: {masters: 1, workers: 0}
variants:
  fixed:
    steps:
      - apply:
          - apiVersion: machineconfiguration.openshift.io/v1
            kind: MachineConfig
            metadata: {name: 50-extension, labels: {machineconfiguration.openshift.io/role: master}}
            spec: {extensions: [no-such-extension], config: {ignition: {version: 3.2.0}}}
      - expect:
          - pool: {name: master, conditions: {RenderDegraded: {status: "True", message: no-such-extension}}}
          - nodes: {state: Done}
      - delete: MachineConfig/50-extension
    expect: [healthy, nodes: {reboots: 0}]
