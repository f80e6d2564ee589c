node:
  validation:
    exempt: [/etc/kubernetes/kubelet-ca.crt]
  update: {discardsStaged: true}
  certificates: {kubeletCA: true}
