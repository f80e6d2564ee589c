# The format is described in docs/scenarios.md. For completion in an editor, run
# `mcosim schema > scenario.schema.json` and keep the next line.
# yaml-language-server: $schema=scenario.schema.json
apiVersion: mcosim/v1
kind: Scenario
name: "NAME"
summary: One sentence on what goes wrong.
# cause: Why it goes wrong.
# fix: What upstream did about it.
# sources: [https://issues.example.com/1]

release: "RELEASE"
platform: aws
# For a pre-release build or a single fix, override values of docs/release-values.md:
# values: {render: {merge: {dedupesKernelArguments: true}}}

install:
  # Merged into a sample install-config with three masters and three workers:
  # config: {proxy: {httpProxy: "http://proxy.example.com:3128"}}
  manifests:
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineConfig
      metadata: {name: 99-master-example, labels: {machineconfiguration.openshift.io/role: master}}
      spec:
        config:
          ignition: {version: 2.2.0}
          storage:
            files: [{filesystem: root, path: /etc/example, mode: 0644, contents: {source: "data:,hello"}}]

# Day 2. The cluster settles after each step.
steps:
  - addMachine: {name: worker-new}

variants:
  bug:
    # Replace this with the cause, such as an older release or a value. Here bootstrap overlooks the example.
    install: {bootstrap: {hide: [MachineConfig/99-master-example]}}
    # Replace these with the symptom, which must not hold for the fixed variant.
    expect:
      - nodes: {pool: master, count: 3, state: Degraded}
      - drift: {path: /etc/example}

  fixed:
    # The same inputs, without the cause.
    expect:
      - healthy
      - nodes: {pool: master, count: 3, file: {path: /etc/example, matches: hello}}
