node:
  firstBoot:
    steps: [os-image, kernel-args, tuning-file, store-config]
  startup: {doneBeforeUncordon: false}
  validation: {driftMonitor: true, preflight: disk}
  update:
    steps: [drain, write-files, ssh-keys, os-image, kernel-args, tuning-file, store-config, record-pending]
