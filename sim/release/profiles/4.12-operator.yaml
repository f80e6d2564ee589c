operator:
  status:
    availableReason: true
  messages:
    unavailable: "Cluster not available for {versions}: {error}"
  rollout:
    refreshMessages: true
