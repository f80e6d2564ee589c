installer:
  ignitionVersion: 3.2.0
  noProxy: {etcdHosts: false, allServiceNetworks: true}
network:
  noProxy: {etcdHosts: false, allServiceNetworks: true}
inputs:
  kubeCA: {inRootCA: false}
server:
  ignitionVersions: [2.2.0, 3.1.0, 3.2.0]
