render:
  templates: {proxy: envFile, etcdRootCA: false, dualStackGate: true}
  producers: {namesHaveSuffix: true}
  gates:
    default: {RemoveSelfLink: false}
    leftOutOfSets: []
  merge: {ignition: 3.2.0, newestIgnition: 3.2.0, stampsReleaseVersion: true}
  reconcilable: {newestIgnition: 3.2.0, checksFirstUser: true, keepsCoreUser: true}
