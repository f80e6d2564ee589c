installer:
  fields: [proxy, additionalTrustBundle, imageContentSources]
  noProxy:
    clusterSuffixes: true
    machineNetwork: everywhere
    awsNodeDomain: true
    gcpMetadataNames: true
    externalAPI: false
network:
  noProxy:
    clusterSuffixes: true
    machineNetwork: everywhere
    awsNodeDomain: true
    gcpMetadataNames: true
    externalAPI: false
server:
  encapsulated: rendered
