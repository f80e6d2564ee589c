render:
  templates:
    proxy: none
    compactsPullSecret: true
    rootCA: true
    etcdRootCA: true
    kubeletCA: true
    defaultGates: true
    tls: none
    cloudConfigFlag: [azure, openstack]
  producers:
    template: {runs: both, reads: [Secret]}
    registries: {runs: cluster, reads: [Image]}
    containerRuntime: {runs: cluster, reads: [ContainerRuntimeConfig]}
    featureGate: {runs: cluster, reads: [FeatureGate]}
    nodeConfig: {runs: nowhere}
    kubeletConfig: {runs: cluster, reads: [KubeletConfig, FeatureGate]}
    namesHavePoolUID: true
    setsFileMode: true
  gates:
    default:
      ExperimentalCriticalPodAnnotation: true
      LocalStorageCapacityIsolation: false
      RotateKubeletServerCertificate: true
      SupportPodPidsLimit: true
    sets:
      TechPreviewNoUpgrade: {CSIBlockVolume: true}
    skip: equalsTemplate
  nodeConfig: {cgroups: never}
  merge:
    ignition: 2.2.0
    newestIgnition: 2.2.0
    typedIgnition: true
    foldsLongLines: true
    fips: afterFirst
    tolerates: [specialModes, unitPathConflict, emptyRAID, emptyLink]
  reconcilable:
    newestIgnition: 2.2.0
    sameIgnitionVersion: true
    checksFirstUser: true
    fips: mayChange
    fipsMessage: detected change to FIPS flag. Refusing to modify FIPS on a running cluster
