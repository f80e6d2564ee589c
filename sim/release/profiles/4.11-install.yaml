installer:
  emptyObjects:
    - APIServer/cluster
    - ConfigMap/openshift-config-managed/admin-gates
    - FeatureGate/cluster
    - Image/cluster
    - Node.config/cluster
