render:
  producers:
    containerRuntime: {runs: both}
    kubeletConfig: {runs: both}
  gates:
    default:
      CSIMigrationAWS: false
      CSIMigrationAzureDisk: false
      CSIMigrationAzureFile: false
      CSIMigrationGCE: false
      CSIMigrationOpenStack: false
      CSIMigrationvSphere: false
      PodSecurity: true
    sets:
      TechPreviewNoUpgrade:
        BuildCSIVolumes: true
        CSIDriverAzureFile: true
        CSIDriverSharedResource: true
        CSIMigrationAzureFile: true
        CSIMigrationvSphere: true
        InsightsOperatorPullingSCA: true
        MachineAPIProviderOpenStack: true
        NodeSwap: true
  merge:
    fips: any
    tolerates: [unitPathConflict, emptyRAID, emptyLink]
