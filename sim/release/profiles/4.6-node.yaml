node:
  firstBoot:
    command: release
    steps: [store-config, os-image, kernel-args, tuning-file]
  startup: {forceUpdates: true}
  update:
    steps: [drain, write-files, ssh-keys, store-config, os-image, kernel-args, tuning-file, record-pending]
    drain: one-hour
  kernelArgs: {strategy: replace, split: true}
  messages:
    validationDetail: true
    diskOverride: Disk currentConfig %s overrides node's currentConfig annotation %s
