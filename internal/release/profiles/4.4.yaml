# OpenShift 4.4: what changed since 4.3.

installer:
  noProxy: {metadataAddress: clouds}
network:
  noProxy: {machineCIDR: true}
server:
  bootstrapMastersOnly: true
  contentFile: true

render:
  gates:
    default: {SCTPSupport: true}
  merge:
    fields: [kernelArguments, fips, kernelType]
    kernelTypes: [realtime]

operator:
  sync:
    notUpdated: [] # fixed in 4.5 and backported
  status:
    precreated: true # inferred: from here on the payload's ClusterOperator manifest lists related objects

node:
  os: {kubelet: v1.17.0}
