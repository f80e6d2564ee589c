apiVersion: mcosim/v1
kind: Scenario
name: cert-rotated-during-install
summary: With VIPs and an InternalReleaseImage, the controller reissues the registry's certificate during the install.
mechanism: An input changes, or a controller lags, around a render
components: [controller]
cause: >-
  The installer's certificate names the API's VIPs, which the rotation controller does not expect. The certificate is part of
  a master's config, so the cluster never renders the config that the masters booted from.
fix: The controller expects the VIPs. No release had the bug.
sources:
  - https://github.com/openshift/machine-config-operator/pull/5721
  - https://github.com/openshift/machine-config-operator/commit/9c7c37f6d
provedOn: 7ff337a4f

release: "5.0"
since: "5.0"
requires: mco
smallest: {masters: 1, workers: 0}
platform: baremetal
platforms: [baremetal]
install:
  # The keys were made for this file, and protect nothing.
  manifests:
    - {apiVersion: machineconfiguration.openshift.io/v1, kind: InternalReleaseImage, metadata: {name: cluster}, spec: {releases: [{name: ocp-release-bundle-5.0.0-x86_64}]}}
    # Without a MachineSet, the controller rotates nothing.
    - {apiVersion: machine.openshift.io/v1beta1, kind: MachineSet, metadata: {name: workers, namespace: openshift-machine-api}, spec: {replicas: 0}}
    - apiVersion: v1
      kind: Secret
      metadata: {name: internal-release-image-registry-auth, namespace: &mco openshift-machine-config-operator}
      stringData: {password: example, htpasswd: "openshift:example"}
    - apiVersion: v1
      kind: Secret
      metadata: {name: internal-release-image-tls, namespace: *mco}
      type: kubernetes.io/tls
      stringData:
        # For api-int.demo.example.com, localhost, 127.0.0.1, ::1 and the VIP 10.0.0.5.
        tls.crt: |
          -----BEGIN CERTIFICATE-----
          MIIBdjCB4KADAgECAgECMA0GCSqGSIb3DQEBCwUAMBIxEDAOBgNVBAMMB3Jvb3Qt
          Y2EwIBcNMTkwMTAxMDAwMDAwWhgPMjExOTAxMDEwMDAwMDBaMBMxETAPBgNVBAMM
          CHJlZ2lzdHJ5MCowBQYDK2VwAyEA5aERvlm6usWP73eZstzRIIzcMwHXF1oGp/1s
          KnMEt9+jUDBOMEwGA1UdEQRFMEOCGGFwaS1pbnQuZGVtby5leGFtcGxlLmNvbYIJ
          bG9jYWxob3N0hwR/AAABhxAAAAAAAAAAAAAAAAAAAAABhwQKAAAFMA0GCSqGSIb3
          DQEBCwUAA4GBABaBNX1xd2o7I4lwnjRPh8SqBIjh+3Cvyexgd/steUTUNEzMEDZd
          ksjKgAkBhA0wz6oSkPzQc0tjFg9X6/M347cTNbbVSl/c3bG7LyP3wahvp65AFPJr
          cQXxpvMUPSj5TxLODaasv6NP9bWD7PO/rO9W6AnRuCf+DqzqvtFkUmQp
          -----END CERTIFICATE-----
        tls.key: |
          -----BEGIN PRIVATE KEY-----
          MC4CAQAwBQYDK2VwBCIEIOq+A1HFiHBrBi9rBOrNB7ABlh+FhRdXZ3Vrrwa1H3Cg
          -----END PRIVATE KEY-----
    - apiVersion: v1
      kind: Secret
      metadata:
        name: machine-config-server-ca
        namespace: *mco
        # The controller replaces a CA eight years after the first date, which therefore lies far ahead.
        annotations: {auth.openshift.io/certificate-not-before: "2109-01-01T00:00:00Z", auth.openshift.io/certificate-not-after: "2119-01-01T00:00:00Z"}
      type: kubernetes.io/tls
      stringData:
        tls.crt: &ca |
          -----BEGIN CERTIFICATE-----
          MIIB2zCCAUSgAwIBAgIBATANBgkqhkiG9w0BAQsFADASMRAwDgYDVQQDDAdyb290
          LWNhMCAXDTE5MDEwMTAwMDAwMFoYDzIxMTkwMTAxMDAwMDAwWjASMRAwDgYDVQQD
          DAdyb290LWNhMIGfMA0GCSqGSIb3DQEBAQUAA4GNADCBiQKBgQDagCg+KilLtmOY
          Yxl+0jwTWOTZT0naAusW4N72hx5j2NXkwrBc6pwGczwBDdWriBUxLxugfmHtd1Ig
          MCxJaQGQeyuWtAtxluEI8Y29mVFa8g6/i7Y/CWB5sgjHU1AqRR+l6yP1Q2x/jxIZ
          oVgTPUg7S0Y7TXOKB7konkbCDfuV3wIDAQABoz8wPTAPBgNVHRMBAf8EBTADAQH/
          MAsGA1UdDwQEAwICBDAdBgNVHQ4EFgQU30rPiYexyr31IoBF96CTCAwPQtgwDQYJ
          KoZIhvcNAQELBQADgYEAaR8W3x9llyjUkCipdsXcRdmRtEHMlQD96RjIGSrcjr1F
          VJKow45zHHz9JmS0Br2F818fIrVJQElRv6RVx7rIPNGMCRakSfTZ1rWFuDA7OusS
          G8WIQuJRkbO5mKo2yFioer5DsUQSa1duY5VHXRI0Mu8KZNAkPEbXxAZ/xccyYBg=
          -----END CERTIFICATE-----
        tls.key: |
          -----BEGIN RSA PRIVATE KEY-----
          MIICXAIBAAKBgQDagCg+KilLtmOYYxl+0jwTWOTZT0naAusW4N72hx5j2NXkwrBc
          6pwGczwBDdWriBUxLxugfmHtd1IgMCxJaQGQeyuWtAtxluEI8Y29mVFa8g6/i7Y/
          CWB5sgjHU1AqRR+l6yP1Q2x/jxIZoVgTPUg7S0Y7TXOKB7konkbCDfuV3wIDAQAB
          AoGAMx0VzO0J+gcxpz1PgoZlvVTnPBq7OP/DxPdX0S3sowjfiIMuxJ2xYCTm3YxB
          9r1/z6CogtPtzqJCGPuL8KRa0+XYFOD9BjTDeJDUPqp+Pxf3wnOBkxc208yCmyCp
          SGkm3urvf9ZFAlZBi7Dc1jxvKGZiefj9KjIWdrLQAJs7cwECQQD6M3FGS+fwp+xJ
          ZTKfp2L5ZvkrHkjbAc7c1P1mtNLT4LYEpyH6m4RrzYmvMXF+j0cbMfG0YUMKvWlf
          MQDYbNVfAkEA35CfPai1QHg+CBNx3ZQ8B5G+NRxvZZeTFRU0J1gdCqF41Cmnyhzu
          U2kh2Q+4YhuTfwfGStJFIWhn4Hpe/IyPgQJASnL2ONGrYYvGHozTRHh9VfMTH4Zy
          bWCbWlCyWlZiCZPq9XV6AeU2wRE27/+JYvxlTy1MW705Qr/b0+xz8PJphwJAa0qg
          4ZqBwfry6jVKxChL1uYe/qYy3/KqZ8fRS8CBz4RG1KtZFypjRiyCTgW5W3wYgTJd
          +7KF8s6Ea7rOsy1SAQJBANrL6XYa/bSXR/AdCZZYdXReifdj/jUSc4gr4kYrIhTG
          T3N4dYNKkNpMEp1/CioT5B1dRt6PbCvINcE0L7aUR70=
          -----END RSA PRIVATE KEY-----
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: machine-config-server-ca, namespace: *mco}, data: {ca-bundle.crt: *ca}}
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: root-ca, namespace: kube-system}, data: {ca.crt: *ca}}

variants:
  fixed:
    expect:
      - healthy
      - nodes: {reboots: 0}
      - requests: &examined {from: controller, verb: get, resource: secrets, name: internal-release-image-tls}
      - requests: {<<: *examined, verb: update, count: 0}
