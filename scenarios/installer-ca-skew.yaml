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
              YSBrdWJlIENBIGZyb20gYSBwYXRjaGVkIGluc3RhbGxlcg==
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
