operator:
  messages:
    poolDegraded: "error MachineConfigPool {pool} is not ready, retrying. Status: (pool degraded: {isDegraded} total: {total}, ready {ready}, updated: {updated}, unavailable: {unavailable}, reason: {degradedMessage})"
  rollout:
    degradedMessage: true
