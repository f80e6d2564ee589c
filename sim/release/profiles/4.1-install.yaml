installer:
  fields: []
  ignitionVersion: 2.2.0
  networkType: OpenShiftSDN
  # Proxies came with 4.2. These are the rules that its development began with.
  noProxy:
    machineNetwork: nowhere
    metadataAddress: cloudsAndBareMetal
    externalAPI: true
    etcdHosts: true
  emptyObjects: [APIServer/cluster, FeatureGate/cluster, Image/cluster]
network:
  noProxy:
    machineNetwork: clouds
    metadataAddress: clouds
    externalAPI: true
    etcdHosts: true
    keepWildcard: true
inputs:
  kubeCA: {writer: bootstrap, switch: never, inRootCA: true}
server:
  encapsulated: omitted
  pivotFile: true
