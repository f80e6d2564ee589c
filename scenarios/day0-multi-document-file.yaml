apiVersion: mcosim/v1
kind: Scenario
name: day0-multi-document-file
summary: Of two MachineConfigs in one install manifest, bootstrap reads only the first.
mechanism: One side does not read an input
components: [controller]
cause: Bootstrap decodes one object from each file, while the cluster gets every document.
fix: Before 4.1 shipped, bootstrap learned to read all the documents of a file.
sources:
  - https://github.com/openshift/machine-config-operator/pull/577

release: "4.1"
values: {inputs: {firstDocumentOnly: true}}
install:
  files:
    openshift/99_chrony.yaml:
      - &forWorkers
        apiVersion: machineconfiguration.openshift.io/v1
        kind: MachineConfig
        metadata: {name: 50-worker-chrony, labels: {machineconfiguration.openshift.io/role: worker}}
        spec:
          config:
            ignition: {version: 2.2.0}
            storage:
              files: [{filesystem: root, path: /etc/chrony.conf, mode: 0644, contents: {source: "data:,pool%20ntp.example.com"}}]
      - &forMasters
        <<: *forWorkers
        metadata: {name: 50-master-chrony, labels: {machineconfiguration.openshift.io/role: master}}

variants:
  bug:
    summary: The fix names no failed install, so this one is inferred.
    expect:
      - nodes: {pool: master, count: 3, state: Degraded, reason: '"rendered-master-[0-9a-f]{32}" not found'}
      - drift: {path: /etc/chrony.conf, change: added, machineConfig: ^50-master-chrony$}

  masters-first:
    summary: A control. Bootstrap now misses the workers' config, which it does not serve.
    install: {files: {openshift/99_chrony.yaml: [*forMasters, *forWorkers]}}
    expect: &allHaveIt
      - healthy
      - nodes: {count: 6, reboots: 0, file: {path: /etc/chrony.conf}}

  fixed:
    values: {inputs: {firstDocumentOnly: false}}
    expect: *allHaveIt
