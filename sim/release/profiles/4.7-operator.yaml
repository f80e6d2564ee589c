operator:
  sync:
    anyDegradedPoolBlocks: true
    checkRelease: true
  status:
    upgradeable: unlessDegraded
  messages:
    poolNotReady: "error required pool {pool} is not ready, retrying. Status: (total: {total}, ready {ready}, updated: {updated}, unavailable: {unavailable}, degraded: {degraded})"
  render:
    event: true
  rollout:
    reportPause: true
