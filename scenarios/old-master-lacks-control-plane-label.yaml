apiVersion: mcosim/v1
kind: Scenario
name: old-master-lacks-control-plane-label
summary: A master from an old install never gets the control-plane role label.
mechanism: A change is paused, refused or ignored
components: [controller]
cause: Only the kubelet sets the label, and only when it first registers the Node.
fix: The controller adds the label to every master that lacks it.
sources: [https://github.com/openshift/machine-config-operator/pull/5147]
provedOn: 7ff337a4f

release: "5.0"
since: "4.16"
requires: mco
smallest: {masters: 1, workers: 0}
variants:
  fixed:
    steps:
      - patch: {object: Node/master-0, merge: {metadata: {labels: {node-role.kubernetes.io/control-plane: null}}}}
    expect:
      - healthy
      - object: {name: Node/master-0, field: .metadata.labels, matches: node-role\.kubernetes\.io/control-plane}
