apiVersion: mcosim/v1
kind: Scenario
name: kargs-lost-on-failed-finalize
summary: A node whose shutdown fails to finalise the new deployment boots without its new kernel argument, and says Done.
mechanism: An update is interrupted or re-entered
components: [daemon]
cause: Files and currentconfig are written at once but arguments only at shutdown, and the daemon validates only the former.
fix: From 4.11 the daemon validates arguments and degrades; to recover, put the previous config in currentconfig and create the force file.
sources:
  - https://bugzilla.redhat.com/show_bug.cgi?id=2075126
  - https://github.com/openshift/machine-config-operator/pull/3105
  - https://github.com/openshift/machine-config-operator/issues/5133

release: "4.10"
steps:
  - fail: {node: worker-0, step: finalize}
  - &addNosmt
    apply:
      - apiVersion: machineconfiguration.openshift.io/v1
        kind: MachineConfig
        metadata: {name: 99-worker-nosmt, labels: {machineconfiguration.openshift.io/role: worker}}
        spec: {kernelArguments: [nosmt], config: {ignition: {version: 3.2.0}}}

variants:
  bug:
    expect: &silentlyWrong
      - pool: {name: worker, updated: 3, conditions: {Updated: True, Degraded: False}}
      - nodes: {name: worker-0, state: Done, userArgs: [], diverged: ^kernel argument nosmt is missing$}

  power-cut-before-finalize:
    summary: A reset during the shutdown does the same.
    steps: [{at: {before: finalize, node: worker-0}, powerOff: worker-0}, *addNosmt]
    expect: *silentlyWrong

  power-cut-after-finalize:
    summary: A moment later it is harmless.
    steps: [{at: {after: finalize, node: worker-0}, powerOff: worker-0}, *addNosmt]
    expect: [healthy, nodes: {pool: worker, userArgs: [nosmt]}]

  force-alone:
    summary: With the check, the force file alone costs a reboot and does not converge, as currentconfig leaves nothing to apply.
    values: &checked {node: {validation: {kernelArgs: true}}}
    then:
      - edit: {node: worker-0, write: {/run/machine-config-daemon-force: {}}}
    expect:
      - &noticed {nodes: {name: worker-0, state: Degraded, reason: '(?i)missing expected kernel arguments: \[nosmt\]'}}
      - nodes: {name: worker-0, reboots: 2}

  fixed:
    summary: The check, and then the repair. Converges, at one more reboot.
    smallest: {masters: 1, workers: 1}
    values: *checked
    then:
      - expect: [*noticed]
      - edit:
          node: worker-0
          write:
            /etc/machine-config-daemon/currentconfig: {object: MachineConfig/$(pool.worker.previous)}
            /run/machine-config-daemon-force: {}
    expect:
      - healthy
      - nodes: {name: worker-0, userArgs: [nosmt], reboots: 2}
