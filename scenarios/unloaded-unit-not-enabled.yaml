apiVersion: mcosim/v1
kind: Scenario
name: unloaded-unit-not-enabled
summary: A MachineConfig enables a unit that is installed but has never run, and the unit stays disabled.
mechanism: A change is paused, refused or ignored
components: [daemon]
cause: The daemon looks for the unit among those that systemd has loaded.
fix: The daemon looks among the unit files.
sources: [https://github.com/openshift/machine-config-operator/pull/5846]
provedOn: 7ff337a4f

release: "5.0"
since: "4.20"
requires: mco
smallest: {masters: 1, workers: 0}
variants:
  fixed:
    install:
      manifests:
        - apiVersion: machineconfiguration.openshift.io/v1
          kind: MachineConfig
          metadata: {name: 50-unit-file, labels: {machineconfiguration.openshift.io/role: master}}
          spec:
            config:
              ignition: {version: 3.2.0}
              storage:
                files: [{path: /etc/systemd/system/site.service, contents: {source: "data:,%5BInstall%5D%0AWantedBy=multi-user.target%0A"}}]
    steps:
      - apply:
          - apiVersion: machineconfiguration.openshift.io/v1
            kind: MachineConfig
            metadata: {name: 51-enable, labels: {machineconfiguration.openshift.io/role: master}}
            spec:
              config: {ignition: {version: 3.2.0}, systemd: {units: [{name: site.service, enabled: true}]}}
    expect:
      - healthy
      - nodes: {unit: {name: site.service, state: enabled}}
