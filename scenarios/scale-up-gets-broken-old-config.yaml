apiVersion: mcosim/v1
kind: Scenario
name: scale-up-gets-broken-old-config
summary: While the repair of a broken pull secret is stuck in a drain, new workers come up with the broken one.
mechanism: The server hands out the wrong config
components: [server]
cause: The server hands out a pool's old config until every node has left it, so a new node cannot take the evicted pods either.
fix: The new config is served once one node has reached it, in 4.7 and by backport in 4.6.
sources:
  - https://bugzilla.redhat.com/show_bug.cgi?id=1873288
  - https://github.com/openshift/machine-config-operator/pull/2035

release: "4.6"
values: {server: {preferSpec: false}}
install:
  config: {pullSecret: '{"auths":{"wrong.example.com":{"auth":"ZXhhbXBsZTpleGFtcGxl"}}}'}
steps:
  # The model schedules no pods, so a hold stands for the drain that waits for room.
  - {at: {before: drain, node: worker-1}, hold: worker-1}
  - &repair
    patch:
      object: Secret/openshift-config/pull-secret
      # The same credentials, for registry.example.com.
      merge: {data: {.dockerconfigjson: eyJhdXRocyI6eyJyZWdpc3RyeS5leGFtcGxlLmNvbSI6eyJhdXRoIjoiWlhoaGJYQnNaVHBsZUdGdGNHeGwifX19}}
  - &scaleUp {addMachine: {name: worker-new}}

variants:
  bug:
    expect:
      - pool: {name: worker, machines: 4, updated: 1, conditions: {Updating: True}}
      - &servedOld
        nodes: {name: worker-new, state: Done, updated: false, file: {path: /var/lib/kubelet/config.json, matches: wrong\.example\.com}}

  none-updated:
    summary: A control. Even with the fix, a config that no node has reached is not served.
    values: {server: {preferSpec: true}}
    steps: [{at: {before: drain, node: worker-0}, hold: worker-0}, *repair, *scaleUp]
    expect: [*servedOld]

  fixed:
    values: {server: {preferSpec: true}}
    then:
      - expect:
          - nodes: {name: worker-new, updated: true, file: {path: /var/lib/kubelet/config.json, matches: registry\.example\.com}}
      - resume: worker-1
    expect:
      - healthy
      - nodes: {name: worker-new, reboots: 0}

  gate:
    summary: Both `none-updated` and `fixed`. Today a new pull secret needs no drain, so the workers are held from the start.
    release: "4.20"
    values: {server: {preferSpec: true}}
    install: {config: {compute: [{name: worker, replicas: 2}]}}
    steps:
      - patch: {object: MachineConfigPool/worker, merge: {spec: {maxUnavailable: 3}}}
        wait: 0s
      - hold: worker-*
      - *repair
      - {at: {after: ignition, node: worker-early}, hold: worker-early}
      - addMachine: {name: worker-early}
      - expect: [nodes: {name: worker-early, file: {path: /var/lib/kubelet/config.json, matches: wrong\.example\.com}}]
      - resume: worker-0
      - {at: {after: ignition, node: worker-new}, hold: worker-new}
      - *scaleUp
      - expect: [nodes: {name: worker-new, file: {path: /var/lib/kubelet/config.json, matches: registry\.example\.com}}]
      - resume: worker-*
    expect: [healthy]
