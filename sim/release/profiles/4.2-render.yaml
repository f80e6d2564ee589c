render:
  templates:
    proxy: files
    proxyDropins: [crio, kubelet, pivot, machine-config-daemon-host]
    trustBundle: true
    keepalived: true
  producers:
    registries: {runs: both, reads: [Image, ImageContentSourcePolicy], bootstrapIgnores: [Image]}
  gates:
    sets:
      TechPreviewNoUpgrade: {CSIBlockVolume: null}
  pools: {builtInLabel: true}
  merge:
    fields: [kernelArguments, fips]
  reconcilable: {checksFirstUser: false}
