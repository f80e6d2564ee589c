apiVersion: mcosim/v1
kind: Scenario
name: kargs-scaleup
summary: A worker added from a 4.2 boot image misses kernel arguments, says Done, and fails when one is removed.
mechanism: The boot image or Ignition spec lacks something
components: [daemon]
cause: First boot on that image updates only the OS, and later updates trust the config over the command line.
fix: Upgrade to 4.3 or later and put a 4.3 boot image in each MachineSet.
sources:
  - https://bugzilla.redhat.com/show_bug.cgi?id=1766346
  - https://github.com/openshift/machine-config-operator/pull/1748

release: "4.2"
platform: aws
steps:
  - &addDemo
    apply:
      - apiVersion: machineconfiguration.openshift.io/v1
        kind: MachineConfig
        metadata: {name: custom-worker-00, labels: &worker {machineconfiguration.openshift.io/role: worker}}
        spec:
          kernelArguments: [demo]
          config:
            ignition: {version: 2.2.0}
            storage:
              files: [{filesystem: root, path: /etc/kubernetes/tmp.txt, mode: 0644, contents: {source: "data:,demo"}}]
  - &scaleUp {addMachine: {name: worker-new}}
  - &silentlyWrong
    expect:
      - pool: {name: worker, updated: 4, conditions: {Updated: True}}
      - nodes: {pool: worker, count: 3, args: [demo]}
      - nodes: {name: worker-new, state: Done, file: {path: /etc/kubernetes/tmp.txt}, args: [], diverged: demo}
  - &addFoo
    apply:
      - apiVersion: machineconfiguration.openshift.io/v1
        kind: MachineConfig
        metadata: {name: custom-worker-01, labels: *worker}
        spec: {kernelArguments: [foo], config: {ignition: {version: 2.2.0}}}
  - &removeDemo {delete: MachineConfig/custom-worker-00}

variants:
  bug:
    expect: &stuck
      - nodes:
          name: worker-new
          state: Degraded
          reason: ^exit status 1$
          cordoned: true
          args: [foo]
          log: 'Running rpm-ostree \[kargs --delete=demo\]'
          file: {path: /etc/kubernetes/tmp.txt}
      - pool:
          name: worker
          conditions:
            NodeDegraded:
              reason: ^1 nodes are reporting degraded status on sync$
              message: '^Node worker-new is reporting: "exit status 1"$'
      - operator: {Degraded: False}

  upgraded:
    summary: An upgrade leaves the boot image as it was.
    steps: [upgrade: {release: "4.3"}, *addDemo, *scaleUp, *silentlyWrong, *addFoo, *removeDemo]
    expect: *stuck

  replace-all:
    summary: From 4.6 every change deletes all the old arguments, so such a node is stuck as soon as one is added.
    release: "4.6"
    values: {node: {firstBoot: {command: pivot}}} # as the unit of 4.5 would on a 4.2 image
    steps: [*addDemo, *scaleUp, *silentlyWrong, *addFoo]
    expect:
      - nodes: {name: worker-new, state: Degraded, reason: ^exit status 1$, cordoned: true, log: 'Running rpm-ostree \[kargs --delete=demo '}

  remove-before-scaling:
    summary: A workaround. Take the arguments away, scale up, and put them back.
    steps: [*addDemo, *removeDemo, *scaleUp, *addDemo, expect: [nodes: {pool: worker, count: 4, args: [demo]}], *addFoo, *removeDemo]
    expect: &allFollow
      - healthy
      - nodes: {pool: worker, count: 4, args: [foo]}

  append-by-hand:
    summary: The other workaround, which also frees a node that is stuck.
    then:
      - expect: *stuck
      - edit: {node: worker-new, appendArgs: [demo]}
    expect: *allFollow

  fixed:
    steps:
      - upgrade: {release: "4.3"}
      - bootImage: {release: "4.3"}
      - *addDemo
      - *scaleUp
      - expect: [healthy, nodes: {name: worker-new, args: [demo]}]
      - *addFoo
      - *removeDemo
    expect: *allFollow

  gate:
    summary: The same with one worker and no upgrade, since each real update takes half a minute.
    smallest: {masters: 1, workers: 1}
    release: "4.20"
    install: {config: {compute: [{name: worker, replicas: 1}]}}
    steps: [*addDemo, *scaleUp, expect: [healthy, nodes: {name: worker-new, cmdline: " demo", reboots: 0}], *removeDemo]
    expect: [healthy, not: {nodes: {name: worker-new, cmdline: " demo"}}]
