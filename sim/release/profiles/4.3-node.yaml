node:
  firstBoot:
    command: image-or-pivot
    steps: [store-config, kernel-args, os-image, tuning-file]
