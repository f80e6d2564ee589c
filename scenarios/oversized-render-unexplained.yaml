apiVersion: mcosim/v1
kind: Scenario
name: oversized-render-unexplained
summary: A pool whose rendered config is too large for etcd fails with an error that names neither the size nor the limit.
mechanism: Status or events mislead
components: [controller]
cause: The controller sends the config unchecked, and passes on etcd's refusal.
fix: The controller measures the config first, and reports its size, the limit and the usual causes.
sources: [https://github.com/openshift/machine-config-operator/pull/5729]
provedOn: 7ff337a4f

release: "5.0"
since: "4.22"
requires: mco
smallest: {masters: 1, workers: 0}
variants:
  fixed:
    producers:
      - name: bulk
        reads: [ConfigMap]
        template: |
          {{if get "ConfigMap/openshift-config/bulk"}}{{range split " " "a b"}}
          ---
          apiVersion: machineconfiguration.openshift.io/v1
          kind: MachineConfig
          metadata: {name: 50-bulk-{{.}}, labels: {machineconfiguration.openshift.io/role: worker}}
          spec: {config: {ignition: {version: 3.2.0}, storage: {files: [{path: /etc/bulk-{{.}}, contents: {source: "data:,{{printf "%0800000d" 0}}"}}]}}}
          {{end}}{{end}}
    steps:
      - apply: [{apiVersion: v1, kind: ConfigMap, metadata: {name: bulk, namespace: openshift-config}}]
    expect:
      - pool: {name: worker, conditions: {RenderDegraded: {status: "True", message: 'too large \(\d+ bytes, max 1572864 bytes'}}}
