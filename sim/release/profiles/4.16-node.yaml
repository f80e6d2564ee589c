node:
  update:
    withoutReboot:
      /etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt: restart-crio
      /etc/containers/registries.d/: reload-crio
      /etc/nmstate/openshift/: none
  messages: {missingConfig: missing}
