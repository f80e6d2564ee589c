apiVersion: mcosim/v1
kind: Scenario
name: current-annotation-removed
summary: A node that loses its currentConfig annotation never gets it back.
mechanism: A record of the current config is lost or rewound
components: [daemon]
cause: The daemon seeds the annotation from a file that it puts away after the first start, and looks nowhere else.
fix: A daemon that starts without the annotation takes it from the currentconfig file.
sources:
  - https://github.com/openshift/machine-config-operator/issues/660
  - https://github.com/openshift/machine-config-operator/commit/675ffa64f

release: "4.2"
install:
  config: {compute: [{name: worker, replicas: 1}]}
steps:
  - patch:
      object: Node/worker-0
      merge: {metadata: {annotations: {machineconfiguration.openshift.io/currentConfig: null}}}
    wait: 0s
  - restart: worker-0

variants:
  bug:
    values: {node: {startup: {recoversAnnotation: false}}}
    expect:
      - nodes: {name: worker-0, state: Degraded, reason: failed to read initial annotations}
      - pool: {name: worker, updated: 0}

  fixed:
    smallest: {masters: 1, workers: 1}
    expect:
      - healthy
      - nodes: {name: worker-0, log: Setting initial node config based on current configuration on disk, reboots: 0}
