apiVersion: mcosim/v1
kind: Scenario
name: paused-pool-misses-ca-rotation
summary: The nodes of a paused pool keep the old kubelet CA after a rotation, so the API server soon cannot reach their kubelets.
mechanism: A change is paused, refused or ignored
components: [controller, daemon]
cause: The bundle travels inside the rendered config, which a paused pool does not roll out.
fix: From 4.13 the daemon copies the bundle from the ControllerConfig, and does not validate the file.
sources:
  - https://issues.redhat.com/browse/OCPBUGS-8446
  - https://github.com/openshift/machine-config-operator/pull/2802
  - https://github.com/openshift/machine-config-operator/pull/3575

release: "4.12"
steps:
  - patch: {object: MachineConfigPool/worker, merge: {spec: {paused: true}}}
  # The rotation. A real operator reads the second bundle once the install has finished.
  - patch:
      object: ConfigMap/openshift-config/initial-kube-apiserver-server-ca
      merge: &rotation
        data:
          ca-bundle.crt: |
            -----BEGIN CERTIFICATE-----
            MIH1MIGooAMCAQICAQEwBQYDK2VwMBkxFzAVBgNVBAMMDnJvdGF0ZWQtc2lnbmVy
            MCAXDTI2MTIyNjA4NDQwNloYDzIwNTEwODE3MDg0NDA2WjAZMRcwFQYDVQQDDA5y
            b3RhdGVkLXNpZ25lcjAqMAUGAytlcAMhALvNnJiJ0WIQl6t9aC0ZAsAnIwXboXtj
            bkspL5d/fSaioxMwETAPBgNVHRMBAf8EBTADAQH/MAUGAytlcANBAPlJSYaQsgbm
            LaMia1GGMaosePcLnORxxQw3fHRZow7qGsqKiqSS3oTl0p7ZGmKFnrFlEOqgjgab
            wSxepLaL/AI=
            -----END CERTIFICATE-----
    wait: 0s
  - patch: {object: ConfigMap/openshift-config-managed/kube-apiserver-client-ca, merge: *rotation}

variants:
  bug:
    expect:
      - nodes: {pool: master, file: &rotated {path: /etc/kubernetes/kubelet-ca.crt, matches: &signer 'b3RhdGVkLXNpZ25l'}}
      - nodes: {pool: worker, state: Done, file: {path: /etc/kubernetes/kubelet-ca.crt, lacks: *signer}}
      - pool:
          name: worker
          conditions:
            Updating: {status: "False", message: ^Pool is paused; will not update to rendered-worker-}
            Degraded: False

  unpause:
    summary: The runbook's repair. Converges, with no reboot.
    then:
      - &unpause {patch: {object: MachineConfigPool/worker, merge: {spec: {paused: false}}}}
    expect: &allRotated
      - healthy
      - nodes: {count: 6, file: *rotated, reboots: 0}

  fixed:
    summary: The bundle arrives while the pool is paused.
    values: {node: {certificates: {kubeletCA: true}, validation: {exempt: [/etc/kubernetes/kubelet-ca.crt]}}}
    then:
      - expect: [nodes: {pool: worker, file: *rotated}]
      - *unpause
    expect: *allRotated

  gate:
    summary: Today the bundle is no part of the rendered config, so the pool need never be unpaused.
    smallest: {masters: 1, workers: 1}
    release: "4.20"
    expect: [nodes: {state: Done, file: *rotated, reboots: 0}]
