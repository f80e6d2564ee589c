operator:
  status:
    unavailable: exceptPools
  messages:
    available: "Cluster has deployed {versions}"
    unavailable: "Cluster not available for {versions}"
