apiVersion: mcosim/v1
kind: Scenario
name: day0-multi-document-file
summary: Of two MachineConfigs in one install manifest, the cluster gets only the first.
mechanism: One side does not read an input
components: [outside]
cause: The MCO's bootstrap reads every document of a file, while cluster-bootstrap creates only the first.
open: true
sources:
  - https://github.com/openshift/machine-config-operator/pull/577
  - https://github.com/openshift/library-go/blob/master/pkg/assets/create/creater.go

release: "4.20"
install:
  files:
    openshift/99_chrony.yaml:
      - &forWorkers
        apiVersion: machineconfiguration.openshift.io/v1
        kind: MachineConfig
        metadata: {name: 50-worker-chrony, labels: {machineconfiguration.openshift.io/role: worker}}
        spec:
          config:
            ignition: {version: 3.1.0}
            storage:
              files: [{path: /etc/chrony.conf, mode: 0644, contents: {source: "data:,pool%20ntp.example.com"}}]
      - &forMasters
        <<: *forWorkers
        metadata: {name: 50-master-chrony, labels: {machineconfiguration.openshift.io/role: master}}

variants:
  bug:
    summary: Inferred from the source of the two programs.
    expect:
      - nodes: {pool: master, count: 3, state: Degraded, reason: 'rendered-master-[0-9a-f]{32}'}
      - drift: {path: /etc/chrony.conf, change: removed, machineConfig: ^50-master-chrony$}

  masters-first:
    summary: The install succeeds, and the workers silently go without the file.
    install: {files: {openshift/99_chrony.yaml: [*forMasters, *forWorkers]}}
    expect:
      - healthy
      - nodes: {pool: master, count: 3, file: {path: /etc/chrony.conf}}
      - nodes: {pool: worker, count: 3, file: {path: /etc/chrony.conf, absent: true}}

  workaround:
    summary: Each object has a file of its own.
    install: {files: {openshift/99_worker-chrony.yaml: [*forWorkers], openshift/99_master-chrony.yaml: [*forMasters]}}
    expect:
      - healthy
      - nodes: {count: 6, reboots: 0, file: {path: /etc/chrony.conf}}
