operator:
  sync:
    notUpdated: [additionalTrustBundle]
  status:
    upgradeable: always
    relatedObjects:
      - namespaces/openshift-machine-config-operator
      - machineconfigpools.machineconfiguration.openshift.io/master
      - machineconfigpools.machineconfiguration.openshift.io/worker
      - controllerconfigs.machineconfiguration.openshift.io/machine-config-controller
  messages:
    poolUpdating: "{updated} (ready {ready}) out of {total} nodes are updating to latest configuration {target}"
    poolRenderFailed: "pool is degraded because rendering fails with {reason}: {message}"
    summaryAfter: emptyStatus
  rollout:
    protectQuorum: true
    textInReason: false
