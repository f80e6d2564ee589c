node:
  os: {deletesIfPresent: true, bootsContainers: true}
  validation: {kernelArgs: true}
  update: {drain: controller}
  messages: {transitions: true, unreconcilableSuffix: ""}
