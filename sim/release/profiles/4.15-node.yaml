node:
  firstBoot: {countsRunningArgs: true}
  validation: {preflight: disk-or-annotation}
