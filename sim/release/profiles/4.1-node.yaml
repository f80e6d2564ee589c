node:
  os:
    deletesAndAppends: false
    appendsLast: false
    deletesBareKey: false
    deletesIfPresent: false
    understandsQuotes: false
    bootsContainers: false
  firstBoot:
    command: pivot
    steps: []
    countsRunningArgs: false
    resumes: false
    replacesOldOS: false
  startup:
    bootstrapPivot: true
    trustsDisk: true
    forceUpdates: false
    doneBeforeUncordon: true
  validation:
    kernelArgs: false
    decompresses: true
    exempt: []
    driftMonitor: false
    preflight: none
  update:
    # MachineConfigs have no kernel arguments yet, and the drain comes last.
    steps: [write-files, ssh-keys, store-config, os-image, tuning-file, record-pending, drain]
    drain: five-tries
    withoutReboot: {}
    discardsStaged: false
    syncsWhileRebooting: false
  kernelArgs:
    strategy: difference
    split: false
    shuffled: false
    deleteIfPresent: false
    tunable: [nosmt]
  certificates:
    kubeletCA: false
    cloudCA: false
    finalNewline: false
  messages:
    reason: true
    missingConfig: not-found
    validationDetail: false
    osCommit: false
    toolOutput: false
    transitions: false
    unreconcilableSuffix: ": unreconcilable"
    missingArgs: Missing expected kernel arguments
    diskOverride: Disk currentConfig %s overrides node annotation %s
    completed: completed update for config %s
