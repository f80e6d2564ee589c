apiVersion: mcosim/v1
kind: Scenario
name: registry-ca-edit-unnoticed
summary: An edit of a registry's CA in openshift-config does not reach the nodes until the operator restarts.
mechanism: A change is paused, refused or ignored
components: [operator]
cause: >-
  The pull request says that the operator did not watch the ConfigMaps of that namespace. Its watch of all
  ConfigMaps already covered them, so a build without the fix passes too. A build that ignores them fails.
fix: The operator has a second watch, for that namespace.
sources: [https://github.com/openshift/machine-config-operator/pull/5181]

release: "5.0"
since: "4.22"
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
  fixed:
    steps:
      - expect: [nodes: {file: {path: &ca /etc/docker/certs.d/mirror.example.com/ca.crt, matches: YTAqMAUGAytlcAMh}}]
      - patch:
          object: ConfigMap/openshift-config/registry-cas
          merge:
            data:
              mirror.example.com: |
                -----BEGIN CERTIFICATE-----
                MIH3MIGqoAMCAQICAQEwBQYDK2VwMBoxGDAWBgNVBAMMD3BhdGNoZWQta3ViZS1j
                YTAgFw0yNjEyMjYwODQ0MDVaGA8yMDUxMDgxNzA4NDQwNVowGjEYMBYGA1UEAwwP
                cGF0Y2hlZC1rdWJlLWNhMCowBQYDK2VwAyEAyVA06Ayl+m4P3eX1gNN9phbcQpv1
                SJyiLzdjWsrhf8SjEzARMA8GA1UdEwEB/wQFMAMBAf8wBQYDK2VwA0EAEeLWadP6
                FMiZN86U4EXBHosXaAYAFKMuxsC64caFm3LGSTkSsv6shgD5FLd7hO19y4gn5C3U
                USfanM6RqvYcAg==
                -----END CERTIFICATE-----
    expect:
      - healthy
      - nodes: {reboots: 0, file: {path: *ca, matches: cGF0Y2hlZC1rdWJl, lacks: YTAqMAUGAytlcAMh}}
