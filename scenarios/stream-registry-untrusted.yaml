apiVersion: mcosim/v1
kind: Scenario
name: stream-registry-untrusted
summary: The cluster finds no OS streams in a registry whose certificate is signed by the config server's CA.
mechanism: One side does not read an input
components: [operator, controller]
cause: >-
  An InternalReleaseImage's registry has such a certificate. Bootstrap trusts that CA when it inspects
  the release's images, and the cluster did not. The lookup has since moved from the operator to the controller.
fix: The cluster trusts the config server's CA too.
sources: [https://github.com/openshift/machine-config-operator/pull/5896]
provedOn: 7ff337a4f

release: "5.0"
since: "5.0"
requires: mco
smallest: {masters: 1, workers: 0}
install: {registrySigner: root-ca}

variants:
  fixed:
    expect:
      - healthy
      - object: {name: OSImageStream/cluster, field: ".status.availableStreams[*].name", equals: rhel-10 rhel-9}
