apiVersion: mcosim/v1
kind: Scenario
name: ca-bundle-switch-race
summary: An install fails if bootstrap is marked complete before the cluster's first render.
mechanism: An input changes, or a controller lags, around a render
components: [operator]
cause: The marker turns the operator to the live kube CA bundle, so the config with the installer's bundle is never rendered.
fix: The operator keeps the installer's bundle until its first sync has succeeded.
sources:
  - https://issues.redhat.com/browse/OCPBUGS-5888
  - https://github.com/openshift/machine-config-operator/pull/3513

release: "4.13"
values: {inputs: {kubeCA: {switch: atOnce}}}
install:
  steps:
    - at: {before: operator}
      apply: &bootstrapComplete
        - {apiVersion: v1, kind: ConfigMap, metadata: {name: bootstrap, namespace: kube-system}, data: {status: complete}}

variants:
  bug:
    summary: The marker is there when the operator starts.
    expect:
      - nodes: {pool: master, count: 3, state: Degraded, log: 'Marking Degraded due to: .*"rendered-master-[0-9a-f]{32}" not found'}
      - operator:
          Degraded:
            reason: ^RequiredPoolsFailed$
            message: "pool degraded: true total: 3, ready 0, updated: 0, unavailable: 3"
      - drift: {path: /etc/kubernetes/kubelet-ca.crt, diff: '\+.*kube-csr-signer'}

  after-first-render:
    summary: The other order. Rendered configs are kept, so the masters find theirs and then update.
    install: {steps: [{at: {after: render, pool: master}, apply: *bootstrapComplete}]}
    expect: &switchesLater
      - healthy
      - never: {nodes: {state: Degraded}}
      - pool: {name: master, renders: 2}

  fixed:
    values: {inputs: {kubeCA: {switch: afterBringUp}}}
    expect: *switchesLater

  gate:
    summary: The marker is there from the start. Today the bundle is no part of the rendered config.
    smallest: {masters: 1, workers: 1}
    release: "4.20"
    platform: azure
    values: {inputs: {kubeCA: {switch: afterBringUp}}}
    install: {steps: [apply: *bootstrapComplete]}
    expect:
      - healthy
      - never: {nodes: {state: Degraded}}
      - nodes: {reboots: 0}
      # The server gives workers the live bundle. A real daemon may bring it to the masters only a minute later.
      - nodes: {pool: worker, file: {path: /etc/kubernetes/kubelet-ca.crt, matches: '(?s)(BEGIN CERTIFICATE.*){3}'}}
