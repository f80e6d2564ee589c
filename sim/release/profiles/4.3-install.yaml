installer:
  fields: [proxy, additionalTrustBundle, imageContentSources, fips]
