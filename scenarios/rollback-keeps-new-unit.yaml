apiVersion: mcosim/v1
kind: Scenario
name: rollback-keeps-new-unit
summary: An update that changes a unit fails once, and the node stays Degraded because the unit no longer matches its config.
mechanism: An update is interrupted or re-entered
components: [daemon]
cause: The rollback writes the new units a second time, so the check for drift stops every retry.
fix: The rollback writes the old units.
sources: [https://github.com/openshift/machine-config-operator/pull/5876]
provedOn: 7ff337a4f

release: "5.0"
since: "4.18"
requires: mco
smallest: {masters: 1, workers: 0}
variants:
  fixed:
    install:
      manifests:
        - &site
          apiVersion: machineconfiguration.openshift.io/v1
          kind: MachineConfig
          metadata: {name: 50-site, labels: {machineconfiguration.openshift.io/role: master}}
          spec:
            config: {ignition: {version: 3.2.0}, systemd: {units: [{name: site.service, contents: "[Service]\nExecStart=/bin/old\n"}]}}
    steps:
      - {fail: {node: master-0, step: kernel-args, error: no space left}, wait: 0s}
      - apply:
          - <<: *site
            spec:
              kernelArguments: [nosmt]
              config: {ignition: {version: 3.2.0}, systemd: {units: [{name: site.service, contents: "[Service]\nExecStart=/bin/new\n"}]}}
    expect:
      - healthy
      - once: {nodes: {state: Degraded, reason: no space left}}
      - nodes: {cmdline: nosmt, file: {path: /etc/systemd/system/site.service, matches: /bin/new}}
