# OpenShift 4.5: what changed since 4.4.

inputs:
  generatedCloudConfig: cluster

render:
  templates:
    proxy: units
    crioDropins: true
    cloudConfigFlag: [aws, azure, gcp, openstack, vsphere]
  merge: {newestIgnition: 3.0.0, typedIgnition: false}
  reconcilable: {sameIgnitionVersion: false}

operator:
  status:
    clearDegradedEarly: true

node:
  os: {kubelet: v1.18.0, deletesAndAppends: true, appendsLast: true, deletesBareKey: true}
  firstBoot: {resumes: true}
