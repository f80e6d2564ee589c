operator:
  status:
    clearDegradedEarly: true
