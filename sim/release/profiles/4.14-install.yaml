installer:
  fields: [proxy, additionalTrustBundle, imageContentSources, fips, featureSet, imageDigestSources]
server:
  certificates: true
