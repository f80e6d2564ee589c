apiVersion: mcosim/v1
kind: Scenario
name: vsphere-upi-nil-platform-status
summary: On user-provisioned vSphere the templates fail, and no machine gets a config.
mechanism: A generator fails, or ignores an input
components: [controller]
cause: New templates read the API address from a block of the platform status that only installer-provisioned clusters have.
fix: The templates test for the block, and come out empty without it.
sources:
  - https://bugzilla.redhat.com/show_bug.cgi?id=1794824
  - https://github.com/openshift/machine-config-operator/pull/1425

release: "4.4"
platforms: [vsphere]
templates:
  - &keepalived
    path: /etc/kubernetes/static-pod-resources/keepalived/keepalived.conf.tmpl
    platforms: [vsphere]
    contents: |
      virtual_ipaddress { {{.spec.infra.status.platformStatus.vsphere.apiServerInternalIP}} }
install:
  config:
    platform: {vsphere: {apiVIPs: null, ingressVIPs: null}}

variants:
  bug:
    expect:
      - bootstrapFails: 'failed to execute template .*keepalived\.conf\.tmpl.*apiServerInternalIP'

  installer-provisioned:
    summary: A control. With virtual addresses the block is there.
    install: {config: {platform: {vsphere: {apiVIPs: [10.0.0.5], ingressVIPs: [10.0.0.7]}}}}
    expect:
      - healthy
      - nodes: {file: {path: &path /etc/kubernetes/static-pod-resources/keepalived/keepalived.conf.tmpl, matches: 10\.0\.0\.5}}

  fixed:
    templates:
      - <<: *keepalived
        contents: |-
          {{with .spec.infra.status.platformStatus.vsphere}}virtual_ipaddress { {{.apiServerInternalIP}} }{{end}}
    expect:
      - healthy
      - nodes: {file: {path: *path, matches: ^$}}

  gate:
    summary: The build's own templates.
    smallest: {masters: 1, workers: 0}
    release: "4.20"
    templates: []
    expect: [healthy]
