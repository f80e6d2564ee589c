apiVersion: mcosim/v1
kind: Scenario
name: reason-dumps-node-struct
summary: When a write to its Node fails, the daemon's reason annotation holds a dump of a Go struct in place of the node's name.
mechanism: Status or events mislead
components: [daemon]
cause: The error message formats the Node object.
fix: The message has the node's name.
sources: [https://github.com/openshift/machine-config-operator/pull/4814]
provedOn: 7ff337a4f

release: "5.0"
since: "4.20"
requires: mco
smallest: {masters: 1, workers: 0}
variants:
  fixed:
    steps:
      - {refuse: {from: master-0, resource: nodes, reason: InternalError}, wait: 0s}
      - apply:
          - apiVersion: machineconfiguration.openshift.io/v1
            kind: MachineConfig
            metadata: {name: 51-key, labels: {machineconfiguration.openshift.io/role: master}}
            spec:
              config: {ignition: {version: 3.2.0}, passwd: {users: [{name: core, sshAuthorizedKeys: [ssh-ed25519 ADDED]}]}}
    expect:
      - healthy
      - once: {nodes: {state: Degraded, reason: 'unable to update node "master-0": '}}
