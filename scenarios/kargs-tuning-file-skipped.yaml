apiVersion: mcosim/v1
kind: Scenario
name: kargs-tuning-file-skipped
summary: OKD asks in /etc/pivot/kernel-args for a default argument to go, and new nodes keep it.
mechanism: Kernel argument list handling
components: [daemon]
cause: Only the pivot command reads that file, and first boot runs another command.
fix: That command reads the file too.
sources:
  - https://github.com/openshift/machine-config-operator/pull/1942

release: "4.6"
# Fedora CoreOS turns SMT off where it is unsafe, and lets the file undo that.
values: {node: {kernelArgs: {tunable: ["mitigations=auto,nosmt"]}}}
bootImage:
  values:
    kernelArgs: ["mitigations=auto,nosmt", rw, root=LABEL=root]
    files: {/etc/os-release: "ID=fedora\nVARIANT_ID=coreos\n"}
install:
  manifests:
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineConfig
      metadata: {name: 99-worker-disable-mitigations, labels: {machineconfiguration.openshift.io/role: worker}}
      spec:
        config:
          ignition: {version: 3.1.0}
          storage:
            files: [{path: /etc/pivot/kernel-args, mode: 0644, contents: {source: "data:,DELETE%20mitigations=auto,nosmt"}}]

variants:
  bug:
    values: {node: {firstBoot: {steps: [store-config, os-image, kernel-args]}}}
    expect:
      - pool: {name: worker, updated: 3, conditions: {Updated: True, Degraded: False}}
      - nodes: {pool: worker, diverged: "^kernel argument mitigations=auto,nosmt is extra$"}

  fixed:
    smallest: {masters: 1, workers: 1}
    expect:
      - healthy
      - nodes: {pool: worker, cmdline: ^rw root=LABEL=root, reboots: 0}
