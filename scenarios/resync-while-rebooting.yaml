apiVersion: mcosim/v1
kind: Scenario
name: resync-while-rebooting
summary: A pool turns Degraded for a moment during an ordinary update, because rpm-ostree was killed.
mechanism: An update is interrupted or re-entered
components: [daemon]
cause: The daemon goes on syncing after it has asked for the reboot, and the shutdown ends the tool that it runs.
fix: Once a reboot is queued the daemon skips every sync.
sources:
  - https://issues.redhat.com/browse/OCPBUGS-7903
  - https://github.com/openshift/machine-config-operator/pull/3572

release: "4.12"
steps:
  - apply:
      - apiVersion: machineconfiguration.openshift.io/v1
        kind: MachineConfig
        metadata: {name: 99-worker-nosmt, labels: {machineconfiguration.openshift.io/role: worker}}
        spec: {kernelArguments: [nosmt], config: {ignition: {version: 3.2.0}}}

variants:
  bug:
    summary: A sync comes before the shutdown ends. The reboot clears the error, so only the path shows it.
    values: {node: {update: {syncsWhileRebooting: true}}}
    expect:
      - once: {nodes: {pool: worker, state: Degraded, reason: "rpm-ostree kargs: signal: terminated$"}}
      - once: &poolDegraded {pool: {name: worker, conditions: {Degraded: True}}}
      - healthy

  fixed:
    summary: No sync comes. Before the fix this is what happens when the shutdown wins the race.
    smallest: {masters: 3, workers: 1}
    expect:
      - never: {nodes: {state: Degraded}}
      - never: *poolDegraded
      - healthy
      - nodes: {pool: worker, userArgs: [nosmt], reboots: 1}
