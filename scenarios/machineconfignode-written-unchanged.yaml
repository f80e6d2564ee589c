apiVersion: mcosim/v1
kind: Scenario
name: machineconfignode-written-unchanged
summary: The daemon writes its MachineConfigNode although nothing in it has changed.
mechanism: An update does needless work
components: [daemon]
cause: The daemon applies the object without comparing it. In an update, the controller has already put the desired config in the spec.
fix: The daemon skips a write that would change nothing.
sources: [https://github.com/openshift/machine-config-operator/pull/6217]
provedOn: 7ff337a4f

release: "5.0"
since: "5.0"
requires: mco
smallest: {masters: 1, workers: 0}
variants:
  fixed:
    steps:
      - name: update
        apply:
          - apiVersion: machineconfiguration.openshift.io/v1
            kind: MachineConfig
            metadata: {name: 50-master-key, labels: {machineconfiguration.openshift.io/role: master}}
            spec: {config: {ignition: {version: 3.2.0}, passwd: {users: [{name: core, sshAuthorizedKeys: [ssh-ed25519 NEXT]}]}}}
    expect:
      - healthy
      - nodes: {reboots: 0, file: {path: /home/core/.ssh/authorized_keys.d/ignition, matches: NEXT}}
      - object: {name: MachineConfigNode/master-0, field: .spec.configVersion.desired, equals: $(pool.master.target)}
      - {since: update, requests: {from: master-0, verb: patch, resource: machineconfignodes/status, atLeast: 1}}
      - {since: update, requests: {from: master-0, verb: patch, resource: machineconfignodes, count: 0}}
