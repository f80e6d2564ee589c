apiVersion: mcosim/v1
kind: Scenario
name: pull-secret-merged-after-bootstrap
summary: With an InternalReleaseImage, only the cluster adds the credentials of its registry to the pull secret.
mechanism: One side does not read an input
components: [controller]
cause: The pull secret is part of 00-master, and the controller changes it before the cluster's first render.
fix: Bootstrap adds the same credentials. No release had the bug.
sources:
  - https://github.com/openshift/machine-config-operator/pull/5765

release: "5.0"
since: "5.0"
# The model lacks the kind and its controller. This stands in for the part that merges, which is on by default from 5.0.
producers:
  - &merge
    name: internal-release-image
    inController: true
    reads: [Secret]
    template: |
      {{if ge .version "5."}}{{with get "Secret/openshift-machine-config-operator/internal-release-image-registry-auth"}}
      {{$auth := print "openshift:" (b64dec .data.password) | b64enc}}
      {{$auths := printf `"localhost:22625":{"auth":%q}` $auth}}
      apiVersion: v1
      kind: Secret
      metadata: {name: pull-secret, namespace: openshift-config}
      type: kubernetes.io/dockerconfigjson
      data:
        .dockerconfigjson: {{printf `{"auths":{"registry.example.com":{"auth":"ZXhhbXBsZTpleGFtcGxl"},%s}}` $auths | b64enc}}
      {{end}}{{end}}
install:
  manifests:
    - {apiVersion: machineconfiguration.openshift.io/v1, kind: InternalReleaseImage, metadata: {name: cluster}, spec: {releases: [{name: ocp-release-bundle-5.0.0-x86_64}]}}
    - apiVersion: v1
      kind: Secret
      metadata: {name: internal-release-image-registry-auth, namespace: openshift-machine-config-operator}
      stringData: {password: example, htpasswd: "openshift:example"}
    - apiVersion: v1
      kind: Secret
      metadata: {name: internal-release-image-tls, namespace: openshift-machine-config-operator}
      stringData: {tls.crt: example, tls.key: example}

variants:
  bug:
    producers: [{<<: *merge, sides: [cluster]}]
    expect:
      - nodes: {pool: master, count: 3, state: Degraded, reason: 'rendered-master-[0-9a-f]{32}'}
      - drift: {path: &pullSecret /var/lib/kubelet/config.json}

  fixed:
    smallest: {masters: 1, workers: 0}
    expect: [healthy, nodes: {reboots: 0, file: {path: *pullSecret, matches: "localhost:22625"}}]
