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
