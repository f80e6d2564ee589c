node:
  validation:
    exempt: [/etc/kubernetes/kubelet-ca.crt, /etc/kubernetes/static-pod-resources/configmaps/cloud-config/ca-bundle.pem]
  update:
    steps: [drain, write-files, ssh-keys, os-image, kernel-args, tuning-file, store-config]
  certificates: {cloudCA: true, finalNewline: true}
  messages:
    missingArgs: missing expected kernel arguments
    diskOverride: Disk currentConfig %q overrides node's currentConfig annotation %q
