apiVersion: mcosim/v1
kind: Scenario
name: pool-degraded-by-old-error
summary: A pool stays Degraded after its node has recovered from a failed update.
mechanism: Status or events mislead
components: [controller]
cause: 'The controller counts a node as degraded if any message in its MachineConfigNode contains "Error:", and old messages stay there.'
fix: The controller looks only at the status of the NodeDegraded condition.
sources: [https://github.com/openshift/machine-config-operator/pull/5110]
provedOn: 7ff337a4f

release: "5.0"
since: "4.22"
requires: mco
smallest: {masters: 1, workers: 0}
install:
  config: {featureSet: TechPreviewNoUpgrade} # for the gate ImageModeStatusReporting
variants:
  fixed:
    steps:
      - fail: {node: master-0, step: kernel-args, error: "GDBus.Error:org.freedesktop.DBus.Error.NoReply", times: -1}
      - apply:
          - apiVersion: machineconfiguration.openshift.io/v1
            kind: MachineConfig
            metadata: {name: 50-master-nosmt, labels: {machineconfiguration.openshift.io/role: master}}
            spec: {kernelArguments: [nosmt]}
      - expect: [pool: {name: master, degraded: 1}]
      - delete: MachineConfig/50-master-nosmt
    expect:
      - nodes: {state: Done, reboots: 0}
      - object: {name: MachineConfigNode/master-0, field: ".status.conditions[*].message", matches: "GDBus.Error:"}
      - pool: {name: master, degraded: 0, conditions: {Degraded: False}}
      - healthy
