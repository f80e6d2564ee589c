apiVersion: mcosim/v1
kind: Scenario
name: tls-profile-not-propagated
summary: The cluster's TLS profile changes, and kubelets keep the default one.
mechanism: A generator fails, or ignores an input
components: [controller]
cause: The kubelet template has fixed TLS settings, and no producer reads them from the APIServer.
fix: From 4.17 every kubelet.conf takes them from the APIServer, on both sides.
sources:
  - https://issues.redhat.com/browse/OCPBUGS-35800
  - https://github.com/openshift/machine-config-operator/pull/4512

release: "4.16"
steps:
  - apply:
      - &oldProfile
        apiVersion: config.openshift.io/v1
        kind: APIServer
        metadata: {name: cluster}
        spec: {tlsSecurityProfile: {type: Old, old: {}}}

variants:
  bug:
    expect:
      - healthy
      - pool: {name: worker, renders: 1}
      - nodes: {count: 6, reboots: 0, file: {path: /etc/kubernetes/kubelet.conf, matches: 'tlsMinVersion\W+VersionTLS12'}}

  fixed:
    smallest: {masters: 1, workers: 1}
    release: "4.17"
    expect:
      - healthy
      # Three producers rewrite their configs, and a render may fall between them. So a node may reboot twice.
      - nodes: {file: &follows {path: /etc/kubernetes/kubelet.conf, matches: 'tlsMinVersion\W+VersionTLS10'}}

  fixed-at-install:
    summary: Bootstrap reads the profile too, so the fix brings no install drift.
    release: "4.17"
    install: {manifests: [*oldProfile]}
    steps: []
    expect:
      - healthy
      - nodes: {count: 6, reboots: 0, file: *follows}
