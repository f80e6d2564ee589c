operator:
  status:
    listOutdatedPools: true
    relatedObjects:
      - namespaces/openshift-machine-config-operator
      - machineconfigpools.machineconfiguration.openshift.io
      - controllerconfigs.machineconfiguration.openshift.io
      - kubeletconfigs.machineconfiguration.openshift.io
      - containerruntimeconfigs.machineconfiguration.openshift.io
      - machineconfigs.machineconfiguration.openshift.io
      - nodes
  messages:
    summaryAfter: all
  render:
    checkOperatorVersion: true
  rollout:
    targetLog: "Pool {pool}: Setting node {node} target to {target}"
    event: true
