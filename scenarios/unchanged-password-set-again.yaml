apiVersion: mcosim/v1
kind: Scenario
name: unchanged-password-set-again
summary: An update that leaves the password alone still changes /etc/shadow.
mechanism: An update does needless work
components: [daemon]
cause: Every update runs `usermod`, which gives the password the date of that day.
fix: The daemon runs `usermod` only if the hash differs.
sources: [https://github.com/openshift/machine-config-operator/pull/5889]
provedOn: 7ff337a4f

release: "5.0"
since: "4.18"
requires: mco
smallest: {masters: 1, workers: 0}
variants:
  fixed:
    steps:
      # The third field is the day of the last change.
      - edit: {node: master-0, write: {/etc/shadow: {contents: "root:*:::::::\ncore:*:19000::::::\n"}}}
        wait: 0s
      - apply:
          - apiVersion: machineconfiguration.openshift.io/v1
            kind: MachineConfig
            metadata: {name: 51-key, labels: {machineconfiguration.openshift.io/role: master}}
            spec:
              config: {ignition: {version: 3.2.0}, passwd: {users: [{name: core, sshAuthorizedKeys: [ssh-ed25519 ADDED]}]}}
    expect:
      - healthy
      - nodes: {file: {path: /home/core/.ssh/authorized_keys.d/ignition, matches: ADDED}}
      - nodes: {file: {path: /etc/shadow, matches: 'core:\*:19000:'}}
