# OpenShift 5.0, whose branch is also that of 4.23: what changed since 4.22.

operator:
  messages:
    timeout: "during {wait}: [context deadline exceeded, {error}]"
    poolDegraded: "MachineConfigPool {pool} is not ready, retrying. Status: (pool degraded: {isDegraded} total: {total}, ready {ready}, updated: {updated}, unavailable: {unavailable}, reason: {degradedMessage})"
    poolNotReady: "required MachineConfigPool {pool} is not ready, retrying. Status: (total: {total}, ready {ready}, updated: {updated}, unavailable: {unavailable}, degraded: {degraded})"
    poolPaused: "required MachineConfigPool {pool} is paused and cannot sync until it is unpaused"

node:
  os: {kubelet: v1.36.0}
