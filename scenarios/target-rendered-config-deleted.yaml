apiVersion: mcosim/v1
kind: Scenario
name: target-rendered-config-deleted
summary: A rendered config that is deleted while its pool rolls it out never comes back.
mechanism: A record of the current config is lost or rewound
components: [controller]
cause: The render controller fetches the pool's target to check the new render against it, and gives up if it is gone.
fix: If the target is gone, the controller renders without that check.
sources:
  - https://issues.redhat.com/browse/OCPBUGS-38733
  - https://github.com/openshift/machine-config-operator/pull/4594

release: "4.16"
values: {operator: {render: {regenerateDeleted: false}}} # before the fix was backported
steps:
  - {at: {before: prepare, node: worker-0}, delete: MachineConfig/$(pool.worker.target)}
  - &addMotd
    apply:
      - apiVersion: machineconfiguration.openshift.io/v1
        kind: MachineConfig
        metadata: {name: 99-worker-motd, labels: {machineconfiguration.openshift.io/role: worker}}
        spec:
          config:
            ignition: {version: 3.2.0}
            storage: {files: [{path: /etc/motd, mode: 0644, contents: {source: "data:,hello"}}]}

variants:
  bug:
    expect:
      - &cannotRender
        pool:
          name: worker
          conditions:
            RenderDegraded: {status: "True", message: 'could not get current MachineConfig rendered-worker-\w+ .* not found'}
      - nodes: {name: worker-0, state: Degraded, reason: missing MachineConfig rendered-worker-}

  after-the-rollout:
    summary: Deleted later, it leaves the nodes alone until their daemons next look, but the pool cannot render.
    steps: [*addMotd, delete: MachineConfig/$(pool.worker.target)]
    expect: [*cannotRender, nodes: {pool: worker, state: Done, updated: true}]

  recreate:
    summary: A repair. Create it again from the copy on the node that got it. Converges, with no extra reboot.
    then:
      - applyFile: {node: worker-0, path: /etc/machine-config-daemon/currentconfig}
    expect: &rolledOut
      - healthy
      - nodes: {pool: worker, reboots: 1, file: {path: /etc/motd, matches: hello}}

  current-deleted:
    summary: >-
      No fix brings back the config that a node is coming from. The repair points its annotations at the target,
      removes currentconfig and forces. Converges, with no extra reboot.
    values: &regenerates {operator: {render: {regenerateDeleted: true}}}
    steps:
      - {at: {before: complete, node: worker-1}, delete: MachineConfig/$(pool.worker.previous)}
      - *addMotd
      - expect: [nodes: {name: worker-2, state: Degraded, reason: missing MachineConfig rendered-worker-}]
      - edit:
          node: worker-2
          remove: [/etc/machine-config-daemon/currentconfig]
          write: {/run/machine-config-daemon-force: {}}
      - patch:
          object: Node/worker-2
          merge:
            metadata:
              annotations:
                machineconfiguration.openshift.io/currentConfig: $(pool.worker.target)
                machineconfiguration.openshift.io/desiredConfig: $(pool.worker.target)
    expect: *rolledOut

  fixed:
    values: *regenerates
    expect: *rolledOut

  gate:
    summary: The target is deleted while the node that has been given it is held.
    release: "4.20"
    values: *regenerates
    install: {config: {compute: [{name: worker, replicas: 1}]}}
    steps: [hold: worker-0, *addMotd, delete: MachineConfig/$(pool.worker.target), resume: worker-0]
    expect: *rolledOut
