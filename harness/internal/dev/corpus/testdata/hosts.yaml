apiVersion: mcosim/v1
kind: Scenario
name: hosts
summary: What the real OS, installer and daemon do at the edges.
release: "4.6"
variants:
  if-present-skips-a-quoted-value:
    release: "4.18"
    values: {node: {validation: {kernelArgs: false}}}
    steps:
      - apply:
          - &config
            apiVersion: machineconfiguration.openshift.io/v1
            kind: MachineConfig
            metadata: {name: 99-worker-args, labels: {machineconfiguration.openshift.io/role: worker}}
            spec: {kernelArguments: ['bar="hello world"']}
      - delete: MachineConfig/99-worker-args
    expect: [nodes: {pool: worker, state: Done, diverged: is extra}]
  unclosed-quote-aborts-rpm-ostreed:
    release: "4.20"
    steps: [apply: [{<<: *config, spec: {kernelArguments: ['bar="hello']}}]]
    expect: [nodes: {pool: worker, atLeast: 1, state: Degraded}]
  old-ostree-regroups-one-string:
    release: "4.2"
    steps: [apply: [{<<: *config, spec: {kernelArguments: [size=1G pages=4 size=2M pages=512], config: {ignition: {version: 2.2.0}}}}]]
    expect: [nodes: {pool: worker, args: [size=1G, size=2M, pages=4, pages=512], diverged: reordered}]
  hyperthreading-off-has-two-arguments:
    release: "4.16"
    install: {config: {controlPlane: {hyperthreading: Disabled}}}
    expect: [nodes: {pool: master, cmdline: nosmt smt-enabled=off}]
  dual-stack-vsphere-gets-a-config:
    release: "4.16"
    platform: vsphere
    install: {config: {networking: {serviceNetwork: [172.30.0.0/16, "fd02::/112"]}}}
    expect: [nodes: {pool: master, cmdline: "ip=dhcp,dhcp6"}]
  an-old-daemon-leaves-the-last-ssh-key:
    steps: [delete: MachineConfig/99-worker-ssh]
    expect: [nodes: {pool: worker, state: Done, diverged: is extra, file: {path: /home/core/.ssh/authorized_keys, matches: ssh-}}]
  a-new-daemon-clears-it:
    release: "4.20"
    steps: [delete: MachineConfig/99-worker-ssh]
    expect: [healthy, nodes: {pool: worker, file: {path: /home/core/.ssh/authorized_keys.d/ignition, lacks: ssh-}}]
  a-missing-currentconfig-is-reported-first:
    release: "4.20"
    install:
      cluster:
        apply: [{<<: *config, metadata: {name: 50-args, labels: {machineconfiguration.openshift.io/role: master}}, spec: {kernelArguments: [nosmt]}}]
      steps: [{at: {before: startup-check, node: master-0}, edit: {node: master-0, remove: [/etc/machine-config-daemon/currentconfig]}}]
    expect: [nodes: {name: master-0, reason: error fetching current config on disk during bootstrap}]
