operator:
  sync:
    notUpdated: [] # fixed in 4.5 and backported
  status:
    precreated: true # inferred: from here on the payload's ClusterOperator manifest lists related objects
