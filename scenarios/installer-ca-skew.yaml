apiVersion: mcosim/v1
kind: Scenario
name: installer-ca-skew
summary: A patched installer changes a CA bundle that the cluster reads from another source.
mechanism: Both sides read it and get different values
components: [operator]
cause: >-
  Bootstrap has the kube CA bundle from the installer, the cluster from the API server operator.
  The report does not give the private change, so which bytes differed is inferred.
fix: Bootstrap hands its own bundle to the cluster, which leaves one source.
sources:
  - https://bugzilla.redhat.com/show_bug.cgi?id=1701409
  - https://github.com/openshift/machine-config-operator/pull/626

release: "4.1"
platform: baremetal
values: {server: {bootstrapMastersOnly: false}}
install:
  # Machines started by hand all boot at once, and 4.1's bootstrap server serves any pool.
  earlyWorkers: true
  bootstrap:
    patch:
      - object: ConfigMap/openshift-config/kube-ca
        merge:
          data:
            ca-bundle.crt: |
              -----BEGIN CERTIFICATE-----
              MIH3MIGqoAMCAQICAQEwBQYDK2VwMBoxGDAWBgNVBAMMD3BhdGNoZWQta3ViZS1j
              YTAgFw0yNjEyMjYwODQ0MDVaGA8yMDUxMDgxNzA4NDQwNVowGjEYMBYGA1UEAwwP
              cGF0Y2hlZC1rdWJlLWNhMCowBQYDK2VwAyEAyVA06Ayl+m4P3eX1gNN9phbcQpv1
              SJyiLzdjWsrhf8SjEzARMA8GA1UdEwEB/wQFMAMBAf8wBQYDK2VwA0EAEeLWadP6
              FMiZN86U4EXBHosXaAYAFKMuxsC64caFm3LGSTkSsv6shgD5FLd7hO19y4gn5C3U
              USfanM6RqvYcAg==
              -----END CERTIFICATE-----

variants:
  bug:
    values: {inputs: {kubeCA: {writer: apiServerOperator}}}
    expect:
      - nodes:
          count: 6
          state: Degraded
          log: 'Marking Degraded due to: machineconfig\.machineconfiguration\.openshift\.io "rendered-(master|worker)-[0-9a-f]{32}" not found'
      - operator:
          Available: {status: "False", message: ^Cluster not available for}
          Degraded: {status: "True", message: "configuration status for pool master is empty"}
      - drift: {path: /etc/kubernetes/ca.crt, input: ConfigMap/initial-client-ca}
      - drift: {pool: worker, path: /etc/kubernetes/ca.crt, input: ConfigMap/initial-client-ca}

  fixed:
    expect: [healthy]

  gate:
    summary: Today the bundle is no part of the rendered config, so a skew would show only in what the nodes are given.
    smallest: {masters: 1, workers: 0}
    release: "4.20"
    values: {server: {bootstrapMastersOnly: true}}
    expect:
      - healthy
      # A part of the patched bundle, in base64. The live bundle replaces it when the install finishes.
      - once: {object: {name: ControllerConfig/machine-config-controller, field: .spec.kubeAPIServerServingCAData, matches: R0YwWTJobFpDMXJk}}
