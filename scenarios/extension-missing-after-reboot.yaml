apiVersion: mcosim/v1
kind: Scenario
name: extension-missing-after-reboot
summary: A node whose shutdown fails to finalise the new deployment boots without its new extension, and says Done.
mechanism: An update is interrupted or re-entered
components: [daemon]
cause: After the reboot the daemon validates files, the OS image and kernel arguments, but no packages.
fix: The daemon looks for each extension's packages before it says Done, and degrades if one is missing.
sources: [https://github.com/openshift/machine-config-operator/pull/6010]
provedOn: 7ff337a4f

release: "5.0"
since: "4.18"
requires: mco
smallest: {masters: 1, workers: 0}
variants:
  fixed:
    steps:
      - fail: {node: master-0, step: finalize}
      - apply:
          - apiVersion: machineconfiguration.openshift.io/v1
            kind: MachineConfig
            metadata: {name: 50-master-usbguard, labels: {machineconfiguration.openshift.io/role: master}}
            spec: {extensions: [usbguard]}
    expect:
      - not: {nodes: {package: usbguard}}
      - nodes: {reboots: 1, state: Degraded, reason: 'missing .*\[usbguard\]'}
      - pool: {name: master, updated: 0, degraded: 1}
