operator:
  messages:
    timeout: "error during {wait}: [timed out waiting for the condition, {error}]"
    poolPaused: "Required MachineConfigPool '{pool}' is paused and can not sync until it is unpaused"
  producers:
    removeOutdated: true
  rollout:
    orderByZone: true
