# 01-ROLE-container-runtime.

- path: /etc/crio/crio.conf
  when: not .release.crioDropins
  contents: &crio |
    [crio.image]
    pause_image = "{{.spec.images.infraImageKey | default ""}}"

- path: /etc/crio/crio.conf.d/00-default
  when: .release.crioDropins
  contents: *crio

- path: /etc/containers/registries.conf
  contents: |
    unqualified-search-registries = ["registry.access.redhat.com", "docker.io"]

- path: /etc/containers/policy.json
  contents: |
    {"default": [{"type": "insecureAcceptAnything"}]}

- path: /etc/containers/storage.conf
  contents: |
    [storage]
    driver = "overlay"
