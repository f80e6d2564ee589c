# OpenShift 4.17: what changed since 4.16.

render:
  templates: {tls: apiServer, registryCAFolder: true}
  producers:
    template: {reads: [Secret, APIServer]}
    featureGate: {reads: [FeatureGate, Node.config, APIServer]}
    nodeConfig: {reads: [Node.config, FeatureGate, APIServer]}
    kubeletConfig: {reads: [KubeletConfig, FeatureGate, Node.config, APIServer]}
  gates:
    default: {ExternalCloudProvider: null, ExternalCloudProviderAzure: null, ValidatingAdmissionPolicy: true}
    sets:
      TechPreviewNoUpgrade: {ValidatingAdmissionPolicy: null}

node:
  os: {kubelet: v1.30.0}
