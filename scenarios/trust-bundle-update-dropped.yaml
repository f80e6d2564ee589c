apiVersion: mcosim/v1
kind: Scenario
name: trust-bundle-update-dropped
summary: A trusted CA that is added to a running cluster never reaches the nodes, and nothing says so.
mechanism: A generator fails, or ignores an input
components: [operator]
cause: When the operator updates the ControllerConfig, it copies every field but the trust bundle.
fix: The field is copied too, in 4.5 and by backport in 4.4.
sources:
  - https://bugzilla.redhat.com/show_bug.cgi?id=1784201
  - https://github.com/openshift/machine-config-operator/pull/1714

release: "4.3"
steps:
  - apply:
      - apiVersion: v1
        kind: ConfigMap
        metadata: {name: proxy-ca, namespace: openshift-config}
        data:
          ca-bundle.crt: &bundle |
            -----BEGIN CERTIFICATE-----
            MIHpMIGcoAMCAQICAQEwBQYDK2VwMBMxETAPBgNVBAMMCHByb3h5LWNhMCAXDTI2
            MTIyNjA4NDQwNVoYDzIwNTEwODE3MDg0NDA1WjATMREwDwYDVQQDDAhwcm94eS1j
            YTAqMAUGAytlcAMhAIar1HQHJgttMcBu/19HmSFuBnMzdgJB9yJi4AXX/5/HoxMw
            ETAPBgNVHRMBAf8EBTADAQH/MAUGAytlcANBAJxJCOJwsdwJFrqos+eg7iZk+9sA
            c45jektVJHXA4444nmkfIGrhrfYrb9FccE2eNhuzxG9gLsFHwFTUqhviYgs=
            -----END CERTIFICATE-----
  - patch: {object: Proxy/cluster, merge: {spec: {trustedCA: {name: proxy-ca}}}}

variants:
  bug:
    expect:
      - healthy
      - object: {name: ControllerConfig/machine-config-controller, field: .spec.additionalTrustBundle, matches: "^(<nil>|null)?$"}
      - nodes:
          count: 6
          reboots: 0
          file: {path: &anchors /etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt, lacks: CERTIFICATE}

  at-install:
    summary: A control. A bundle from the install-config is there when the ControllerConfig is created.
    install: {config: {additionalTrustBundle: *bundle}}
    steps: []
    expect:
      - healthy
      - nodes: {count: 6, reboots: 0, file: &trusted {path: *anchors, matches: 'YTAqMAUGAytlcAMh'}}

  fixed:
    release: "4.5"
    expect:
      - healthy
      - nodes: {count: 6, reboots: 1, file: *trusted}

  gate:
    summary: Whether the change takes a reboot depends on the release.
    smallest: {masters: 1, workers: 1}
    release: "4.20"
    expect: [healthy, nodes: {file: *trusted}]
