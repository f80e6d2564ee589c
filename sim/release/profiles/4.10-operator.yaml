operator:
  render:
    checkControllerVersion: true
  rollout:
    taint: true
