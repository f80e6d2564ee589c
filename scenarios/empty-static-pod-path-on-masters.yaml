apiVersion: mcosim/v1
kind: Scenario
name: empty-static-pod-path-on-masters
summary: A KubeletConfig with an empty staticPodPath is accepted for the control plane, which runs on static pods.
mechanism: A generator fails, or ignores an input
components: [controller]
cause: The check refuses only a staticPodPath that is not empty, whatever the pool.
fix: A control-plane pool refuses the key with any value, and other pools accept only the empty path.
sources: [https://github.com/openshift/machine-config-operator/pull/5724]
provedOn: 7ff337a4f

release: "5.0"
since: "5.0"
requires: mco
smallest: {masters: 1, workers: 0}
variants:
  fixed:
    install:
      manifests:
        - apiVersion: machineconfiguration.openshift.io/v1
          kind: KubeletConfig
          metadata: {name: no-static-pods}
          spec:
            machineConfigPoolSelector: {matchLabels: {pools.operator.machineconfiguration.openshift.io/master: ""}}
            kubeletConfig: {staticPodPath: ""}
    expect: [bootstrapFails: staticPodPath is not allowed .* "master"]
