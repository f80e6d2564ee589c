inputs:
  kubeCA: {switch: afterBringUp}
  ipv6Primary: true
server:
  ignitionVersions: [2.2.0, 3.1.0, 3.2.0, 3.3.0, 3.4.0]
