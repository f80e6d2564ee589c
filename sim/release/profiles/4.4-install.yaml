installer:
  noProxy: {metadataAddress: clouds}
server:
  bootstrapMastersOnly: true
  contentFile: true
