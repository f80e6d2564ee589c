render:
  gates:
    default: {SCTPSupport: true}
  merge:
    fields: [kernelArguments, fips, kernelType]
    kernelTypes: [realtime]
