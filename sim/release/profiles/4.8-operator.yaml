operator:
  status:
    upgradeable: unlessUpdating
  rollout:
    protectQuorum: false
