node:
  update:
    steps: [drain, write-files, ssh-keys, store-config, kernel-args, os-image, tuning-file, record-pending]
