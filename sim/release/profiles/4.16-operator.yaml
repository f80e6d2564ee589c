operator:
  status:
    unavailable: never
    upgradeable: unlessDegraded
  render:
    checkReconcilable: true
