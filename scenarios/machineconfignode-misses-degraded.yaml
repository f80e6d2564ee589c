apiVersion: mcosim/v1
kind: Scenario
name: machineconfignode-misses-degraded
summary: A node that is Degraded by an edited file has a MachineConfigNode that says it is not.
mechanism: Status or events mislead
components: [daemon]
cause: Only a failed update sets the NodeDegraded condition, and the daemon finds drift outside any update.
fix: The daemon sets the condition whenever it marks its Node as Degraded.
sources: [https://github.com/openshift/machine-config-operator/pull/5509]
provedOn: 7ff337a4f

release: "5.0"
since: "4.20"
requires: mco
smallest: {masters: 1, workers: 0}
variants:
  fixed:
    steps:
      - edit: {node: master-0, write: {/etc/kubernetes/kubelet.conf: {contents: edited}}}
    expect:
      - nodes: {state: Degraded, reason: content mismatch}
      - object:
          name: MachineConfigNode/master-0
          field: '{.status.conditions[?(@.type=="NodeDegraded")].status} {.status.conditions[?(@.type=="NodeDegraded")].message}'
          matches: ^True .*content mismatch for file "/etc/kubernetes/kubelet.conf"
