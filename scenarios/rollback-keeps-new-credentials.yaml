apiVersion: mcosim/v1
kind: Scenario
name: rollback-keeps-new-credentials
summary: An update fails and is withdrawn, but its SSH key and password stay on the node.
mechanism: An update is interrupted or re-entered
components: [daemon]
cause: The rollback applies the new keys and password a second time.
fix: The rollback applies the old keys and password.
sources: [https://github.com/openshift/machine-config-operator/pull/5884]
provedOn: 7ff337a4f

release: "5.0"
since: "4.18"
requires: mco
smallest: {masters: 1, workers: 0}
variants:
  fixed:
    steps:
      - {at: {before: kernel-args, node: master-0}, hold: master-0}
      - apply:
          - apiVersion: machineconfiguration.openshift.io/v1
            kind: MachineConfig
            metadata: {name: 50-access, labels: {machineconfiguration.openshift.io/role: master}}
            spec:
              kernelArguments: [nosmt]
              config:
                ignition: {version: 3.2.0}
                passwd: {users: [{name: core, passwordHash: $6$site$withdrawn, sshAuthorizedKeys: [ssh-ed25519 WITHDRAWN]}]}
      - expect: [nodes: {passwordHash: $6$site$withdrawn}]
      # The update is withdrawn before it fails, since a daemon that keeps failing waits a minute between its attempts.
      - delete: MachineConfig/50-access
      - patch: {object: Node/master-0, merge: {metadata: {annotations: {machineconfiguration.openshift.io/desiredConfig: $(pool.master.target)}}}}
        wait: 0s
      - {fail: {node: master-0, step: kernel-args, error: no space left}, wait: 0s}
      - resume: master-0
    expect:
      - healthy
      - once: {nodes: {state: Degraded, reason: no space left}}
      - nodes: {file: {path: /home/core/.ssh/authorized_keys.d/ignition, matches: EXAMPLE, lacks: WITHDRAWN}}
      - nodes: {passwordHash: ""}
