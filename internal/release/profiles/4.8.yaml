# OpenShift 4.8: what changed since 4.7.

installer:
  noProxy: {allServiceNetworks: true}
  emptyObjects:
    - APIServer/cluster
    - ConfigMap/openshift-config-managed/admin-gates
    - FeatureGate/cluster
    - Image/cluster
network:
  noProxy: {allServiceNetworks: true}

render:
  templates: {dualStackGate: false, tls: fixed}
  producers: {nodeSizing: true}
  gates:
    default: {DownwardAPIHugePages: true, RemoveSelfLink: null, SCTPSupport: null}
    sets:
      TechPreviewNoUpgrade:
        CSIDriverAzureDisk: true
        CSIDriverVSphere: true
        CSIMigrationAWS: true
        CSIMigrationOpenStack: true
  merge: {foldsLongLines: true}

operator:
  status:
    upgradeable: unlessUpdating
  rollout:
    protectQuorum: false

node:
  os: {kubelet: v1.21.0}
