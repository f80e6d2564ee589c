apiVersion: mcosim/v1
kind: Scenario
name: unrelated-update-disables-unit
summary: A new SSH key disables a unit for which the config has only a drop-in.
mechanism: An update does needless work
components: [daemon]
cause: Every update writes every unit, and resets to the OS's preset each one that the config neither enables nor disables.
fix: An update writes only the units that it adds or changes.
sources: [https://github.com/openshift/machine-config-operator/pull/5582]
provedOn: 7ff337a4f

release: "5.0"
since: "4.18"
requires: mco
smallest: {masters: 1, workers: 0}
variants:
  fixed:
    install:
      manifests:
        - apiVersion: machineconfiguration.openshift.io/v1
          kind: MachineConfig
          metadata: {name: 50-kdump, labels: {machineconfiguration.openshift.io/role: master}}
          spec:
            config:
              ignition: {version: 3.2.0}
              systemd: {units: [{name: kdump.service, dropins: [{name: 50-site.conf, contents: "[Service]\nNice=1\n"}]}]}
              storage: # the link that `systemctl enable` makes
                links: [{path: /etc/systemd/system/multi-user.target.wants/kdump.service, target: /usr/lib/systemd/system/kdump.service}]
    steps:
      - expect: [&enabled {nodes: {unit: {name: kdump.service, state: enabled}}}]
      - apply:
          - apiVersion: machineconfiguration.openshift.io/v1
            kind: MachineConfig
            metadata: {name: 51-key, labels: {machineconfiguration.openshift.io/role: master}}
            spec:
              config: {ignition: {version: 3.2.0}, passwd: {users: [{name: core, sshAuthorizedKeys: [ssh-ed25519 ADDED]}]}}
    expect:
      - healthy
      - nodes: {file: {path: /home/core/.ssh/authorized_keys.d/ignition, matches: ADDED}}
      - *enabled
