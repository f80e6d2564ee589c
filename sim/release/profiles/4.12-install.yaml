installer:
  fields: [proxy, additionalTrustBundle, imageContentSources, fips, featureSet]
  networkType: OVNKubernetes
