apiVersion: mcosim/v1
kind: Scenario
name: first-config-loses-its-name
summary: Any edit of a pool's first ContainerRuntimeConfig makes it override the second.
mechanism: Names or ordering decide the result
components: [controller]
cause: An object's suffix is kept in an annotation, and the first has none. Once there are two, its next sync takes it for new and gives it the highest suffix.
fix: The first gets an empty suffix in its annotation, in 4.11 and by backport in 4.10. KubeletConfigs had the same fault.
sources:
  - https://bugzilla.redhat.com/show_bug.cgi?id=2076355
  - https://github.com/openshift/machine-config-operator/pull/3093

release: "4.9"
install:
  config: {compute: [{name: worker, replicas: 1}]}
  manifests:
    - &first
      apiVersion: machineconfiguration.openshift.io/v1
      kind: ContainerRuntimeConfig
      metadata: {name: first}
      spec:
        machineConfigPoolSelector: &workers {matchLabels: {pools.operator.machineconfiguration.openshift.io/worker: ""}}
        containerRuntimeConfig: {logLevel: warn}
steps:
  - apply: [{<<: *first, metadata: {name: second}, spec: {machineConfigPoolSelector: *workers, containerRuntimeConfig: {logLevel: debug}}}]
  - expect: [healthy, &secondWins {nodes: {pool: worker, file: {path: &level /etc/crio/crio.conf.d/01-ctrcfg-logLevel, matches: debug}}}]
  - patch: {object: ContainerRuntimeConfig/first, merge: {spec: {containerRuntimeConfig: {logLevel: error}}}}

variants:
  bug:
    # The model's own producer names configs by age and keeps no annotation. This one syncs each object when it changes.
    producers:
      - name: container-runtime
        sides: [cluster]
        reads: [ContainerRuntimeConfig, MachineConfig]
        triggers: [ContainerRuntimeConfig]
        template: |
          {{$key := "machineconfiguration.openshift.io/mc-name-suffix"}}
          {{$base := "99-worker-generated-containerruntime"}}
          {{$inputs := all "ContainerRuntimeConfig"}}

          {{/* Keep what earlier syncs wrote. The length of $next is the first free suffix. */}}
          {{$next := ""}}
          {{range all "MachineConfig"}}{{if eq .metadata.name $base (print $base "-" (len $next))}}{{$next = print $next "."}}
          ---
          apiVersion: machineconfiguration.openshift.io/v1
          kind: MachineConfig
          metadata: {name: {{.metadata.name}}, labels: {{toJSON .metadata.labels}}}
          spec: {{toJSON .spec}}
          {{end}}{{end}}

          {{range $inputs}}{{if ne (print .metadata.generation) (print (and .status .status.observedGeneration))}}
          {{$suffix := and .metadata.annotations (index .metadata.annotations $key)}}
          {{if and (not $suffix) (gt (len $inputs) 1)}}{{$suffix = len $next}}
          ---
          apiVersion: machineconfiguration.openshift.io/v1
          kind: ContainerRuntimeConfig
          metadata: {name: {{.metadata.name}}, annotations: { {{$key}}: "{{$suffix}}" }}
          {{end}}
          ---
          apiVersion: machineconfiguration.openshift.io/v1
          kind: MachineConfig
          metadata: {name: {{$base}}{{with $suffix}}-{{.}}{{end}}, labels: {machineconfiguration.openshift.io/role: worker}}
          spec:
            config:
              ignition: {version: 3.2.0}
              storage:
                files:
                  - path: /etc/crio/crio.conf.d/01-ctrcfg-logLevel
                    contents: {source: "{{dataURL (printf "[crio.runtime]\nlog_level = %q\n" .spec.containerRuntimeConfig.logLevel)}}"}
          {{end}}{{end}}
    expect:
      - healthy
      - object: {name: &third MachineConfig/99-worker-generated-containerruntime-2}
      - nodes: {pool: worker, file: {path: *level, matches: error}}

  fixed:
    smallest: {masters: 1, workers: 1}
    release: "4.11"
    expect:
      - healthy
      - *secondWins
      - object: {name: *third, absent: true}
      - object: {name: ContainerRuntimeConfig/first, field: .status.observedGeneration, matches: "^[2-9]$"} # the edit was synced
