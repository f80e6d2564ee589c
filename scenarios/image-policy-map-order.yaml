apiVersion: mcosim/v1
kind: Scenario
name: image-policy-map-order
summary: With image policies in several namespaces, the same inputs give another config each time.
mechanism: Names or ordering decide the result
components: [controller]
cause: The producer lists one file per namespace in the order of a Go map, and the order of files is hashed.
fix: From 4.20 the namespaces are sorted.
sources:
  - https://issues.redhat.com/browse/OCPNODE-3522
  - https://github.com/openshift/machine-config-operator/pull/5196

release: "4.19"
producers:
  - &producer
    name: image-policy
    inController: true
    reads: [ConfigMap]
    template: |
      {{with get "ConfigMap/openshift-config/image-policies"}}
      apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineConfig
      metadata: {name: 99-master-image-policies, labels: {machineconfiguration.openshift.io/role: master}}
      spec:
        config:
          ignition: {version: 3.5.0}
          storage:
            files:
            {{- range split " " .data.namespaces | shuffle}}
              - {path: /etc/crio/policies/{{.}}.json, mode: 0644, contents: {source: "data:,%7B%7D"}}
            {{- end}}
      {{end}}
install:
  manifests:
    # The model's own producer sorts, so this stands in for an ImagePolicy in each namespace.
    # With a dozen, two runs all but never agree by chance.
    - &policies
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: image-policies, namespace: openshift-config}
      data: {namespaces: a b c d e f g h i j k l}

variants:
  bug:
    summary: The fix names no failure, so this one is inferred.
    expect:
      - nodes: {pool: master, count: 3, state: Degraded, reason: for this node do not match}
      - drift: {change: order, diff: /etc/crio/policies/}
      - not: {drift: {change: content}}

  after-install:
    summary: On day 2, running the producer again gives the pool a new target.
    install: {manifests: []}
    steps:
      - apply: [*policies]
      - expect: [healthy, pool: {name: master, renders: 2}]
      - restart: image-policy
    expect: [healthy, pool: {name: master, renders: 3}]

  fixed:
    producers:
      - <<: *producer
        template: |
          {{with get "ConfigMap/openshift-config/image-policies"}}
          apiVersion: machineconfiguration.openshift.io/v1
          kind: MachineConfig
          metadata: {name: 99-master-image-policies, labels: {machineconfiguration.openshift.io/role: master}}
          spec:
            config:
              ignition: {version: 3.5.0}
              storage:
                files:
                {{- range split " " .data.namespaces}}
                  - {path: /etc/crio/policies/{{.}}.json, mode: 0644, contents: {source: "data:,%7B%7D"}}
                {{- end}}
          {{end}}
    steps: [restart: image-policy]
    expect: [healthy, pool: {name: master, renders: 1}]

  gate:
    summary: The policies themselves. Go walks a map of up to eight keys in only a few orders, so there are ten.
    smallest: {masters: 1, workers: 0}
    release: "4.20"
    since: "4.20" # before that, the kind is not of version v1
    producers: []
    install:
      config: {featureSet: TechPreviewNoUpgrade}
      manifests:
        - &policy
          apiVersion: config.openshift.io/v1
          kind: ImagePolicy
          metadata: {name: signed, namespace: a}
          spec:
            scopes: [apps.example.com/team]
            policy: {rootOfTrust: {policyType: PublicKey, publicKey: {keyData: LS0tLS1CRUdJTiBQVUJMSUMgS0VZLS0tLS0KTUZrd0V3WUhLb1pJemowQ0FRWUlLb1pJemowREFRY0RRZ0FFQXRGZ2UyOStveW9sUWYzQStjN3c3ZEVsTCs3ZwpFN25YTWYzNlUra29VOGxzKzlFSURuVVdTOFlLU1NBSlZpMW01RmJEZ3ZOOXk2RE5QcEZTdVZoOTlnPT0KLS0tLS1FTkQgUFVCTElDIEtFWS0tLS0tCg==}}}
        - {<<: *policy, metadata: {name: signed, namespace: b}}
        - {<<: *policy, metadata: {name: signed, namespace: c}}
        - {<<: *policy, metadata: {name: signed, namespace: d}}
        - {<<: *policy, metadata: {name: signed, namespace: e}}
        - {<<: *policy, metadata: {name: signed, namespace: f}}
        - {<<: *policy, metadata: {name: signed, namespace: g}}
        - {<<: *policy, metadata: {name: signed, namespace: h}}
        - {<<: *policy, metadata: {name: signed, namespace: i}}
        - {<<: *policy, metadata: {name: signed, namespace: j}}
    expect:
      - healthy
      - nodes: {reboots: 0, file: {path: /etc/crio/policies/j.json, matches: sigstoreSigned}}
