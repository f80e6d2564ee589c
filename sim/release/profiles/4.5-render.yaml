render:
  templates:
    proxy: units
    crioDropins: true
    cloudConfigFlag: [aws, azure, gcp, openstack, vsphere]
  merge: {newestIgnition: 3.0.0, typedIgnition: false}
  reconcilable: {sameIgnitionVersion: false}
