# OpenShift 4.15: what changed since 4.14.

installer:
  bootkubeChecksManifests: true

render:
  templates:
    externalCloud: [aws, azure, gcp, openstack, vsphere]
  gates:
    default:
      DisableKubeletCloudCredentialProviders: false
      ExternalCloudProvider: true
      OpenShiftPodSecurityAdmission: null
      RetroactiveDefaultStorageClass: null
    sets:
      TechPreviewNoUpgrade:
        ExternalCloudProvider: null
        OpenShiftPodSecurityAdmission: true
        PDBUnhealthyPodEvictionPolicy: null
        RetroactiveDefaultStorageClass: null
        ValidatingAdmissionPolicy: true
    withheld: []
  merge:
    workerFirst: true
    kernelTypes: [realtime, 64k-pages]

node:
  os: {kubelet: v1.28.0}
  firstBoot: {countsRunningArgs: true}
  validation: {preflight: disk-or-annotation}
