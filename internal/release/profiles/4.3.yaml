# OpenShift 4.3: what changed since 4.2.

installer:
  fields: [proxy, additionalTrustBundle, imageContentSources, fips]

render:
  templates: {cloudCA: true}
  gates:
    default:
      ExperimentalCriticalPodAnnotation: null
      LegacyNodeRoleBehavior: false
      LocalStorageCapacityIsolation: null
      NodeDisruptionExclusion: true
      ServiceNodeExclusion: true
    sets:
      LatencySensitive: {TopologyManager: true}
    custom: true
  reconcilable: {fips: matchesHost}

node:
  os: {kubelet: v1.16.0}
  firstBoot:
    command: image-or-pivot
    steps: [store-config, kernel-args, os-image, tuning-file, record-pending]
