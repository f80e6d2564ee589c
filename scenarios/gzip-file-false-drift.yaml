apiVersion: mcosim/v1
kind: Scenario
name: gzip-file-false-drift
summary: A MachineConfig with a compressed file degrades the first node that applies it.
mechanism: The disk disagrees with the config
components: [daemon]
cause: The daemon decompresses the file when it writes it, and compares the disk with the compressed bytes.
fix: Validation decompresses too.
sources:
  - https://bugzilla.redhat.com/show_bug.cgi?id=2032565
  - https://github.com/openshift/machine-config-operator/pull/2874

release: "4.10"
steps:
  - apply:
      - apiVersion: machineconfiguration.openshift.io/v1
        kind: MachineConfig
        metadata: {name: 99-worker-motd, labels: {machineconfiguration.openshift.io/role: worker}}
        spec:
          config:
            ignition: {version: 3.2.0}
            storage:
              files:
                - path: /etc/motd
                  mode: 0644
                  contents: {compression: gzip, source: "data:;base64,H4sIAAAAAAAAA8tIzcnJ5wIAIDA6NgYAAAA="}

variants:
  bug:
    values: &comparesCompressed {node: {validation: {decompresses: false}}}
    expect:
      - &falseDrift
        nodes:
          name: worker-0
          state: Degraded
          reason: content mismatch for file "/etc/motd"$
          file: &intact {path: /etc/motd, matches: ^hello\n$}
      - pool: {name: worker, updated: 0, degraded: 1}

  force:
    summary: The force file costs a reboot and does not converge, since the file was never wrong.
    values: *comparesCompressed
    then:
      - &force {edit: {node: worker-0, write: {/run/machine-config-daemon-force: {}}}}
    expect: [*falseDrift, nodes: {name: worker-0, reboots: 2}]

  real-drift-restored:
    summary: After the fix a real edit is still caught. Putting the contents back converges, with no extra reboot.
    then:
      - &tamper {edit: {node: worker-0, write: {/etc/motd: {contents: goodbye}}}}
      - &caught {expect: [nodes: {name: worker-0, state: Degraded, log: ConfigDriftDetected}]}
      - edit: {node: worker-0, write: {/etc/motd: {contents: "hello\n"}}}
    expect: &intactEverywhere
      - healthy
      - nodes: {pool: worker, file: *intact, reboots: 1}

  real-drift-forced:
    summary: The other repair of a real edit is the force file. Converges, at one more reboot.
    then: [*tamper, *caught, *force]
    expect:
      - healthy
      - nodes: {name: worker-0, file: *intact, reboots: 2}

  fixed:
    smallest: {masters: 1, workers: 1}
    expect: *intactEverywhere
