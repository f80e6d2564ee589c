# OpenShift 4.10: what changed since 4.9.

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

operator:
  render:
    checkControllerVersion: true
  rollout:
    taint: true

node:
  os: {kubelet: v1.23.0}
  firstBoot:
    steps: [os-image, kernel-args, tuning-file, store-config, record-pending]
  startup: {doneBeforeUncordon: false}
  validation: {driftMonitor: true, preflight: disk}
  update:
    steps: [drain, write-files, ssh-keys, os-image, kernel-args, tuning-file, store-config, record-pending]
