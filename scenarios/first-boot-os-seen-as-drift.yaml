apiVersion: mcosim/v1
kind: Scenario
name: first-boot-os-seen-as-drift
summary: Every node is Degraded from the start if its boot image is older than the release's OS.
mechanism: The boot image or Ignition spec lacks something
components: [daemon]
cause: Nothing updates the OS before the daemon first validates the node, and the daemon takes the old one for drift.
fix: While the served annotations file exists, the daemon boots into the right OS instead.
sources:
  - https://github.com/openshift/machine-config-operator/pull/362

release: "4.1"
until: "4.12" # later releases have default kernel arguments, which need a first boot
platform: aws
values: {node: {firstBoot: {command: none}}} # as in February 2019

variants:
  bug:
    values: {node: {startup: {bootstrapPivot: false}}}
    expect:
      - nodes:
          count: 6
          state: Degraded
          reason: ^unexpected on-disk state
          log: 'expected target osImageURL ".+", have "boot-image-4\.1"'
          reboots: 0

  fixed:
    expect:
      - healthy
      - nodes: {count: 6, log: Bootstrap pivot required, reboots: 1}
      - never: {nodes: {state: Degraded}}
