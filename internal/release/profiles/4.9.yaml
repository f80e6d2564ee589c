# OpenShift 4.9: what changed since 4.8.

render:
  templates: {externalCloudByGate: true}
  producers:
    template: {reads: [Secret, FeatureGate]}
    featureGate: {runs: both}
  gates:
    sets:
      TechPreviewNoUpgrade: {CSIMigrationAzureDisk: true, CSIMigrationGCE: true, ExternalCloudProvider: true}
    withheld: [ExternalCloudProvider]
    skip: equalsDefault

operator:
  status:
    unavailable: exceptPools
  messages:
    available: "Cluster has deployed {versions}"
    unavailable: "Cluster not available for {versions}"

node:
  os: {kubelet: v1.22.0}
