operator:
  sync:
    notUpdated: []
    anyDegradedPoolBlocks: false
    checkRelease: false
    timeoutPerNode: false
  status:
    precreated: false
    unavailable: anyFailure
    availableReason: false
    upgradeable: unset
    clearDegradedEarly: false
    listOutdatedPools: false
    relatedObjects: [namespaces/openshift-machine-config-operator]
  messages:
    available: "Cluster has deployed {version}"
    unavailable: "Cluster not available for {version}"
    timeout: "timed out waiting for the condition during {wait}: {error}"
    poolOutdated: "pool {pool} has not progressed to latest configuration: {why}, retrying"
    poolDegraded: "error pool {pool} is not ready, retrying. Status: (pool degraded: {isDegraded} total: {total}, ready {ready}, updated: {updated}, unavailable: {unavailable})"
    poolNotReady: "error pool {pool} is not ready, retrying. Status: (pool degraded: {isDegraded} total: {total}, ready {ready}, updated: {updated}, unavailable: {unavailable})"
    poolPaused: ""
    poolUpdating: "{updated} (ready {ready}) out of {total} nodes are updating to latest configuration {current}"
    poolRenderFailed: "pool is degraded because rendering fails with {reason}"
    summaryAfter: none
  producers:
    removeOutdated: false
  render:
    waitForTemplates: true
    checkOperatorVersion: false
    checkControllerVersion: false
    checkReconcilable: false
    regenerateDeleted: true
    event: false
  rollout:
    masterKeepsCustomNodes: false
    protectQuorum: false
    orderByZone: false
    taint: false
    targetLog: "Setting node {node} to desired config {target}"
    event: false
    textInReason: true
    reportPause: false
    refreshMessages: false
    degradedMessage: false
