apiVersion: mcosim/v1
kind: Scenario
name: last-registry-ca-stays
summary: The last registry CA that a user removes stays in merged-trusted-image-registry-ca.
mechanism: A change is paused, refused or ignored
components: [operator]
cause: >-
  The operator patches that ConfigMap only inside a loop over the CAs that remain. The internal registry, where there is one,
  probably always leaves a CA. This was seen on upstream's own programs, and on no real cluster.
open: true
sources: [https://github.com/openshift/machine-config-operator/blob/7ff337a4f/pkg/operator/sync.go]

release: "5.0"
since: "4.16"
requires: mco
smallest: {masters: 1, workers: 0}
install:
  manifests:
    - {apiVersion: config.openshift.io/v1, kind: Image, metadata: {name: cluster}, spec: {additionalTrustedCA: {name: registry-cas}}}
    - apiVersion: v1
      kind: ConfigMap
      metadata: {name: registry-cas, namespace: openshift-config}
      data:
        mirror.example.com: |
          -----BEGIN CERTIFICATE-----
          MIHpMIGcoAMCAQICAQEwBQYDK2VwMBMxETAPBgNVBAMMCHByb3h5LWNhMCAXDTI2
          MTIyNjA4NDQwNVoYDzIwNTEwODE3MDg0NDA1WjATMREwDwYDVQQDDAhwcm94eS1j
          YTAqMAUGAytlcAMhAIar1HQHJgttMcBu/19HmSFuBnMzdgJB9yJi4AXX/5/HoxMw
          ETAPBgNVHRMBAf8EBTADAQH/MAUGAytlcANBAJxJCOJwsdwJFrqos+eg7iZk+9sA
          c45jektVJHXA4444nmkfIGrhrfYrb9FccE2eNhuzxG9gLsFHwFTUqhviYgs=
          -----END CERTIFICATE-----

variants:
  bug:
    steps:
      - expect: [object: &given {name: ControllerConfig/machine-config-controller, field: .spec, matches: mirror\.example\.com}]
      - patch: {object: Image/cluster, merge: {spec: {additionalTrustedCA: {name: ""}}}}
    expect:
      - not: {object: *given} # so the operator has seen the change
      - object: {name: ConfigMap/openshift-config-managed/merged-trusted-image-registry-ca, field: .data, matches: mirror\.example\.com}
