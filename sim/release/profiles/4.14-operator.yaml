operator:
  sync:
    timeoutPerNode: true
  messages:
    timeout: "error during {wait}: [context deadline exceeded, {error}]"
    poolOutdated: "MachineConfigPool {pool} has not progressed to latest configuration: {why}, retrying"
    poolDegraded: "error MachineConfigPool {pool} is not ready, retrying. Status: (pool degraded: {isDegraded} total: {total}, ready {ready}, updated: {updated}, unavailable: {unavailable})"
    poolNotReady: "error required MachineConfigPool {pool} is not ready, retrying. Status: (total: {total}, ready {ready}, updated: {updated}, unavailable: {unavailable}, degraded: {degraded})"
    poolPaused: "error required MachineConfigPool {pool} is paused and cannot sync until it is unpaused"
  rollout:
    masterKeepsCustomNodes: true
