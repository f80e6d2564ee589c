apiVersion: mcosim/v1
kind: Scenario
name: os-update-event-without-os-update
summary: On a node with an extension, a new SSH key causes the events of an OS update.
mechanism: Status or events mislead
components: [daemon]
cause: The daemon takes every update for an OS update if the config has an extension, changed or not.
fix: Only a change of the extensions counts.
sources: [https://github.com/openshift/machine-config-operator/pull/4864]
provedOn: 7ff337a4f

release: "5.0"
since: "4.18"
requires: mco
smallest: {masters: 1, workers: 0}
install:
  manifests:
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineConfig
      metadata: {name: 50-master-usbguard, labels: {machineconfiguration.openshift.io/role: master}}
      spec: {extensions: [usbguard]}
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
      - nodes: {package: usbguard, reboots: 0, file: {path: /home/core/.ssh/authorized_keys.d/ignition, matches: NEXT}}
      - {since: update, object: {name: Event/*/*, field: .reason, equals: NodeDone}}
      - {since: update, object: {name: Event/*/*, field: .reason, matches: ^OSUpdate(Started|Staged)$, count: 0}}
