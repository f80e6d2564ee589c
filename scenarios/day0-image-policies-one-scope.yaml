apiVersion: mcosim/v1
kind: Scenario
name: day0-image-policies-one-scope
summary: ClusterImagePolicies for one scope reach policy.json in another order on each side.
mechanism: Names or ordering decide the result
components: [controller]
cause: Bootstrap lists their keys in the order of the files, and the cluster in that of its cache. This was seen on upstream's own programs, and on no real cluster.
open: true
sources:
  - https://github.com/openshift/machine-config-operator/blob/release-4.20/pkg/controller/container-runtime-config/container_runtime_config_controller.go

release: "4.20"
install:
  config: {featureSet: TechPreviewNoUpgrade} # later releases read the policies without it
  # Two are enough, but a real cache now and then starts its list in the middle. No such turn reverses three.
  files:
    manifests/policy-1.yaml:
      - &release
        apiVersion: config.openshift.io/v1
        kind: ClusterImagePolicy
        metadata: {name: release-key}
        spec:
          scopes: [apps.example.com/team]
          policy: {rootOfTrust: {policyType: PublicKey, publicKey: {keyData: LS0tLS1CRUdJTiBQVUJMSUMgS0VZLS0tLS0KTUZrd0V3WUhLb1pJemowQ0FRWUlLb1pJemowREFRY0RRZ0FFQXRGZ2UyOStveW9sUWYzQStjN3c3ZEVsTCs3ZwpFN25YTWYzNlUra29VOGxzKzlFSURuVVdTOFlLU1NBSlZpMW01RmJEZ3ZOOXk2RE5QcEZTdVZoOTlnPT0KLS0tLS1FTkQgUFVCTElDIEtFWS0tLS0tCg==}}}
    manifests/policy-2.yaml:
      - &build
        apiVersion: config.openshift.io/v1
        kind: ClusterImagePolicy
        metadata: {name: build-key}
        spec:
          scopes: [apps.example.com/team]
          policy: {rootOfTrust: {policyType: PublicKey, publicKey: {keyData: LS0tLS1CRUdJTiBQVUJMSUMgS0VZLS0tLS0KTUZrd0V3WUhLb1pJemowQ0FRWUlLb1pJemowREFRY0RRZ0FFYlNLWmZXbTFHS29EMkRMd0lDditoWGdoMDBzVQpkSHhxZkRSSTI1TjJrOVZhdXUxVDNBalpVajNMemE1TVUvYWVPb1Rjb1lrWEkrWU1CVXhjWDRlcnJRPT0KLS0tLS1FTkQgUFVCTElDIEtFWS0tLS0tCg==}}}
    manifests/policy-3.yaml:
      - &audit
        apiVersion: config.openshift.io/v1
        kind: ClusterImagePolicy
        metadata: {name: audit-key}
        spec:
          scopes: [apps.example.com/team]
          policy: {rootOfTrust: {policyType: PublicKey, publicKey: {keyData: LS0tLS1CRUdJTiBQVUJMSUMgS0VZLS0tLS0KTUZrd0V3WUhLb1pJemowQ0FRWUlLb1pJemowREFRY0RRZ0FFayswNEVtV3dNU2l5cHZBYUJQVkdLUlppTERIRQozemdhVEsyekNyTGozUGplR2EyZW5DbHY4SFJKMUdCUTlyQlE4RnNIbno3WWh1N0VFNllOWEFBR093PT0KLS0tLS1FTkQgUFVCTElDIEtFWS0tLS0tCg==}}}

variants:
  bug:
    smallest: {masters: 3, workers: 0}
    expect:
      - nodes: {pool: master, count: 3, state: Degraded, reason: 'rendered-master-[0-9a-f]{32}'}
      - drift: {path: /etc/containers/policy.json}

  in-a-namespace:
    summary: ImagePolicies fare the same, in their namespace's own file.
    install:
      files:
        manifests/policy-1.yaml: [{<<: *release, kind: ImagePolicy, metadata: {name: release-key, namespace: apps}}]
        manifests/policy-2.yaml: [{<<: *build, kind: ImagePolicy, metadata: {name: build-key, namespace: apps}}]
        manifests/policy-3.yaml: [{<<: *audit, kind: ImagePolicy, metadata: {name: audit-key, namespace: apps}}]
    expect:
      - nodes: {pool: master, count: 3, state: Degraded, reason: 'rendered-master-[0-9a-f]{32}'}
      - drift: {path: /etc/crio/policies/apps.json}

  overruled:
    summary: A control. An ImagePolicy inside the scope of a ClusterImagePolicy has no effect until that is deleted.
    install:
      files:
        manifests/policy-1.yaml: [*release]
        manifests/policy-2.yaml: [{<<: *build, kind: ImagePolicy, metadata: {name: build-key, namespace: apps}}]
    steps:
      - expect: [healthy, nodes: {file: {path: &apps /etc/crio/policies/apps.json, absent: true}}]
      - delete: ClusterImagePolicy/release-key
    expect: [healthy, nodes: {reboots: 0, file: {path: *apps, matches: apps\.example\.com/team}}]

  files-in-name-order:
    summary: A workaround, on which a real cache cannot quite be relied.
    install: {files: {manifests/policy-1.yaml: [*audit], manifests/policy-2.yaml: [*build], manifests/policy-3.yaml: [*release]}}
    expect: [healthy]
