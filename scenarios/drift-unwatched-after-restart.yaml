apiVersion: mcosim/v1
kind: Scenario
name: drift-unwatched-after-restart
summary: A daemon that restarts on a node with an edited file no longer watches for drift, and its drift metric falls to zero.
mechanism: Status or events mislead
components: [daemon]
cause: The daemon starts the drift monitor, which sets the metric, only after a start-up check that has passed.
fix: The daemon starts the monitor after a failed check too, and sets the metric from its Node's state.
sources: [https://github.com/openshift/machine-config-operator/pull/5632]
provedOn: 7ff337a4f

release: "5.0"
since: "4.18"
requires: mco
smallest: {masters: 1, workers: 0}
variants:
  fixed:
    steps:
      - edit: {node: master-0, write: {/etc/kubernetes/kubelet.conf: {contents: edited}}}
      - {name: restart, restart: master-0}
    expect:
      - nodes: {state: Degraded, reason: content mismatch}
      - {since: restart, object: {name: Event/*/*, field: .reason, equals: OnDiskStateValidationFailed}}
      # No check reads metrics, so the monitor's event stands for them.
      - {since: restart, object: {name: Event/*/*, field: .reason, equals: ConfigDriftMonitorStarted}}
