apiVersion: mcosim/v1
kind: Scenario
name: day0-credential-provider-ignored
summary: A CRIOCredentialProviderConfig among the install manifests is read in the cluster but not at bootstrap.
mechanism: One side does not read an input
components: [controller]
cause: Only the cluster runs the credential provider producer. This was seen on upstream's own programs, and on no real cluster.
open: true
sources:
  - https://github.com/openshift/machine-config-operator/commit/f4a26aa9cb

release: "5.0"
# The model lacks the kind and its producer. This one and a ConfigMap stand in for them.
producers:
  - name: credential-provider
    inController: true
    sides: [cluster]
    reads: [ConfigMap]
    template: |
      {{with get "ConfigMap/openshift-config/credential-provider"}}
      apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineConfig
      metadata: {name: 97-master-generated-credentialproviderconfig, labels: {machineconfiguration.openshift.io/role: master}}
      spec:
        config:
          ignition: {version: 3.5.0}
          storage:
            files:
              - path: /etc/kubernetes/credential-providers/ecr-credential-provider.yaml
                contents: {source: "{{dataURL (print "matchImages: [" .data.matchImages "]")}}"}
      {{end}}
install:
  manifests:
    - {apiVersion: config.openshift.io/v1, kind: CRIOCredentialProviderConfig, metadata: {name: cluster}, spec: {matchImages: [mirror.example.com]}}
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: credential-provider, namespace: openshift-config}, data: {matchImages: mirror.example.com}}

variants:
  bug:
    smallest: {masters: 3, workers: 0}
    expect:
      - nodes: {pool: master, count: 3, state: Degraded, reason: 'rendered-master-[0-9a-f]{32}'}
      - drift: {diff: '\+.*mirror\.example\.com', machineConfig: ^97-master-generated-credentialproviderconfig$}

  without:
    summary: A control.
    install: {manifests: []}
    expect: [healthy]
