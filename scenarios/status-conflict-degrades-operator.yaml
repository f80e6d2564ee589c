apiVersion: mcosim/v1
kind: Scenario
name: status-conflict-degrades-operator
summary: The operator is Degraded for a moment when it loses a write to the MachineConfiguration's status.
mechanism: Status or events mislead
components: [operator]
cause: The boot image controller writes the same status, and the operator takes a conflict for a failed pass.
fix: After a conflict, the operator reads the object again and repeats the write.
sources: [https://github.com/openshift/machine-config-operator/pull/5465]
provedOn: 7ff337a4f

release: "5.0"
since: "4.22"
requires: mco
smallest: {masters: 1, workers: 0}

variants:
  fixed:
    steps:
      - {refuse: {from: operator, resource: machineconfigurations/status, name: cluster, reason: Conflict}, wait: 0s}
      - name: edit
        patch:
          object: MachineConfiguration/cluster
          merge: {spec: {nodeDisruptionPolicy: {files: [{path: /etc/site.conf, actions: [type: None]}]}}}
    expect:
      - healthy
      - object: {name: MachineConfiguration/cluster, field: ".status.nodeDisruptionPolicyStatus.clusterPolicies.files[*].path", matches: /etc/site\.conf}
      - {since: edit, never: {operator: {Degraded: True}}}
