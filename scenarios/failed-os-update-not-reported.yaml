apiVersion: mcosim/v1
kind: Scenario
name: failed-os-update-not-reported
summary: With the feature gate ImageModeStatusReporting, a node whose OS update fails never says Degraded.
mechanism: Status or events mislead
components: [daemon]
cause: The daemon reports the error on the MachineConfigNode, and then returns the result of that write in place of the error.
fix: The daemon keeps the two errors apart.
sources: [https://github.com/openshift/machine-config-operator/pull/5744]
provedOn: 7ff337a4f

release: "5.0"
since: "4.22"
requires: mco
smallest: {masters: 1, workers: 0}
variants:
  fixed:
    install:
      config: {featureSet: CustomNoUpgrade, featureGates: [ImageModeStatusReporting=true]}
    steps:
      - {fail: {node: master-0, step: kernel-args, error: no space left}, wait: 0s}
      - apply:
          - apiVersion: machineconfiguration.openshift.io/v1
            kind: MachineConfig
            metadata: {name: 50-nosmt, labels: {machineconfiguration.openshift.io/role: master}}
            spec:
              kernelArguments: [nosmt]
    expect:
      - once: {nodes: {state: Degraded, reason: no space left}}
      - healthy
      - nodes: {cmdline: nosmt}
