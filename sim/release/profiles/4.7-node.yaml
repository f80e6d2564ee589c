node:
  update:
    withoutReboot:
      /etc/kubernetes/kubelet-ca.crt: none
      /var/lib/kubelet/config.json: none
      /etc/containers/policy.json: reload-crio
      /etc/machine-config-daemon/no-reboot/containers-gpg.pub: reload-crio
      /etc/containers/registries.conf: drain-and-reload-crio
  messages:
    toolOutput: true
    completed: Update completed for config %s and node has been successfully uncordoned
