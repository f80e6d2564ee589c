node:
  validation:
    exempt: [/etc/kubernetes/kubelet-ca.crt]
  certificates: {kubeletCA: true}
