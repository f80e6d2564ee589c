apiVersion: mcosim/v1
kind: Scenario
name: plain-file-inherits-compression
summary: A plain file that overrides a compressed one is rendered as compressed, so no node can read it.
mechanism: Names or ordering decide the result
components: [controller]
cause: Ignition merges a file's source and its compression separately, and an unset compression overrides nothing.
fix: An unset compression counts as none during the merge.
sources: [https://github.com/openshift/machine-config-operator/pull/5006]
provedOn: 7ff337a4f

release: "5.0"
since: "4.20"
requires: mco
smallest: {masters: 1, workers: 0}
variants:
  fixed:
    install:
      manifests:
        - &config
          apiVersion: machineconfiguration.openshift.io/v1
          kind: MachineConfig
          metadata: {name: 50-zipped, labels: &master {machineconfiguration.openshift.io/role: master}}
          spec:
            config:
              ignition: {version: 3.2.0}
              storage: {files: [{path: /etc/site.conf, contents: {compression: gzip, source: "data:;base64,H4sIAAAAAAAAA6vKLChITeECAKwAOscHAAAA"}}]}
        - <<: *config
          metadata: {name: 51-plain, labels: *master}
          spec: {config: {ignition: {version: 3.2.0}, storage: {files: [{path: /etc/site.conf, contents: {source: "data:,plain"}}]}}}
    expect:
      - healthy
      - nodes: {pool: master, file: {path: /etc/site.conf, matches: ^plain$}}
