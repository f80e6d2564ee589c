apiVersion: mcosim/v1
kind: Scenario
name: day0-kubeletconfig-ignored
summary: A KubeletConfig for masters among the install manifests is read in the cluster but not at bootstrap.
mechanism: One side does not read an input
components: [controller]
cause: Only the cluster runs the kubelet config producer, so bootstrap renders without 99-master-generated-kubelet.
fix: From 4.10 bootstrap runs the producer too.
sources:
  - https://github.com/openshift/machine-config-operator/pull/2547
  - https://github.com/okd-project/okd/issues/963

release: "4.9"
install:
  manifests:
    - &maxPods
      apiVersion: machineconfiguration.openshift.io/v1
      kind: KubeletConfig
      metadata: {name: max-pods}
      spec:
        machineConfigPoolSelector: {matchLabels: {pools.operator.machineconfiguration.openshift.io/master: ""}}
        kubeletConfig: {maxPods: 500}

variants:
  bug:
    expect:
      - &mastersStuck
        nodes: {pool: master, count: 3, state: Degraded, reason: '"rendered-master-[0-9a-f]{32}" not found'}
      - pool: {name: worker, updated: 3, conditions: {Updated: True}}
      - drift:
          path: /etc/kubernetes/kubelet.conf
          diff: '\+maxPods: 500'
          machineConfig: ^99-master-generated-kubelet$
          input: KubeletConfig/max-pods

  workers:
    summary: A control. Workers get their config from the cluster, so bootstrap's does not matter.
    install:
      manifests:
        - <<: *maxPods
          spec:
            machineConfigPoolSelector: {matchLabels: {pools.operator.machineconfiguration.openshift.io/worker: ""}}
            kubeletConfig: {maxPods: 500}
    expect:
      - healthy
      - nodes: {pool: worker, reboots: 0, file: &has500 {path: /etc/kubernetes/kubelet.conf, matches: 'maxPods"?: 500'}}

  repair-create-config:
    summary: Create the missing config from a master's copy of it. This converges, with one reboot per master.
    steps:
      - expect: [*mastersStuck]
      - applyFile: {node: master-0, path: /etc/mcs-machine-config-content.json}
    expect:
      - healthy
      - nodes: {pool: master, reboots: 1, file: *has500}

  repair-repoint:
    summary: >-
      Point the annotations at the cluster's config. This does not converge from 4.3 to 4.13: first boot left a pending
      record of the missing config, which the daemon fetches before all else.
    steps:
      - expect: [*mastersStuck]
      - &repoint0
        patch:
          object: Node/master-0
          merge: &toTarget
            metadata:
              annotations:
                machineconfiguration.openshift.io/currentConfig: $(pool.master.target)
                machineconfiguration.openshift.io/desiredConfig: $(pool.master.target)
      - &repoint1 {patch: {object: Node/master-1, merge: *toTarget}}
      - &repoint2 {patch: {object: Node/master-2, merge: *toTarget}}
    expect: [*mastersStuck, nodes: {pool: master, reboots: 0}]

  repair-repoint-forced:
    summary: Also remove currentconfig and create the force file, as is often advised. The pending record still stands in the way.
    steps:
      - edit:
          node: master-*
          remove: [&currentConfig /etc/machine-config-daemon/currentconfig]
          write: &force {/run/machine-config-daemon-force: {}}
      - *repoint0
      - *repoint1
      - *repoint2
    expect: [*mastersStuck, nodes: {pool: master, reboots: 0}]

  repair-repoint-no-record:
    summary: >-
      Repoint with no pending record, as from 4.14 or after emptying the journal. Validation fails once, then the stub that
      first boot left in currentconfig overrides the annotations and an update runs. This converges, with one reboot per master.
    values: &noRecord {node: {firstBoot: {steps: [store-config, os-image, kernel-args, tuning-file]}}}
    steps: [expect: [*mastersStuck], *repoint0, *repoint1, *repoint2]
    expect:
      - healthy
      - once: {nodes: {pool: master, reason: &invalid ^unexpected on-disk state validating against}}
      - nodes: {pool: master, log: Disk currentConfig .* overrides, reboots: 1, file: *has500}

  repair-repoint-unforced:
    summary: With no pending record, remove currentconfig as well. This does not converge, and nothing reboots.
    values: *noRecord
    steps: [edit: {node: master-*, remove: [*currentConfig]}, *repoint0, *repoint1, *repoint2]
    expect:
      - nodes: {pool: master, count: 3, state: Degraded, reason: *invalid, reboots: 0}

  repair-repoint-no-record-forced:
    summary: With no pending record, remove currentconfig and create the force file. This converges, with one reboot per master.
    values: *noRecord
    steps: [edit: {node: master-*, remove: [*currentConfig], write: *force}, *repoint0, *repoint1, *repoint2]
    expect:
      - healthy
      - nodes: {pool: master, log: Skipping on-disk validation, reboots: 1, file: *has500}

  repair-delete-input:
    summary: Delete what bootstrap did not read. This converges with no reboot, and without the setting.
    steps:
      - expect: [*mastersStuck]
      - delete: KubeletConfig/max-pods
    expect:
      - healthy
      - nodes: {pool: master, reboots: 0, file: {path: /etc/kubernetes/kubelet.conf, matches: "maxPods: 250"}}

  fixed:
    smallest: {masters: 1, workers: 0}
    release: "4.10"
    expect:
      - healthy
      - nodes: {pool: master, reboots: 0, file: *has500}
