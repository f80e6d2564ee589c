# 00-ROLE. These templates carry each input to the path where it lands on a real
# node, and say little else: nothing on a fake node runs them.

- path: /var/lib/kubelet/config.json
  mode: 0600
  contents: |
    {{.pullSecret}}

- path: /etc/kubernetes/ca.crt
  when: .release.rootCA
  contents: "{{b64dec .spec.rootCAData}}"

- path: /etc/kubernetes/static-pod-resources/etcd-member/root-ca.crt
  roles: [master]
  when: .release.etcdRootCA
  contents: "{{b64dec .spec.rootCAData}}"

- path: /etc/kubernetes/kubelet-ca.crt
  when: .release.kubeletCA
  contents: "{{b64dec .spec.kubeAPIServerServingCAData}}"

- path: /etc/kubernetes/static-pod-resources/configmaps/cloud-config/ca-bundle.pem
  when: .release.cloudCA
  contents: "{{b64dec .spec.cloudProviderCAData}}"

- path: /etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt
  mode: 0600
  when: .release.trustBundle
  contents: "{{b64dec .spec.additionalTrustBundle}}"

- path: /etc/docker/certs.d/.create
  mode: 0600
  when: .release.registryCAFolder
  contents: "This file only makes its folder exist.\n"

# The proxy.

- path: /etc/mco/proxy.env
  when: eq .release.proxy "envFile"
  contents: "{{range .proxyVariables}}{{println .}}{{end}}"

- path: /etc/systemd/system/crio.service.d/10-default-env.conf
  when: and (eq .release.proxy "files") (has .release.proxyDropins "crio")
  contents: &proxyDropin "{{with .unitProxy}}[Service]\n{{.}}{{end}}"

- path: /etc/systemd/system/kubelet.service.d/10-default-env.conf
  when: and (eq .release.proxy "files") (has .release.proxyDropins "kubelet")
  contents: *proxyDropin

- path: /etc/systemd/system/machine-config-daemon-host.service.d/10-default-env.conf
  when: and (eq .release.proxy "files") (has .release.proxyDropins "machine-config-daemon-host")
  contents: *proxyDropin

- path: /etc/systemd/system/pivot.service.d/10-default-env.conf
  when: and (eq .release.proxy "files") (has .release.proxyDropins "pivot")
  contents: *proxyDropin

- unit: crio.service
  dropin: 10-mco-default-env.conf
  when: and (eq .release.proxy "units" "envFile") (has .release.proxyDropins "crio")
  contents: *proxyDropin

- unit: kubelet.service
  dropin: 10-mco-default-env.conf
  when: and (eq .release.proxy "units" "envFile") (has .release.proxyDropins "kubelet")
  contents: *proxyDropin

- unit: machine-config-daemon-host.service
  dropin: 10-mco-default-env.conf
  when: and (eq .release.proxy "units" "envFile") (has .release.proxyDropins "machine-config-daemon-host")
  contents: *proxyDropin

- unit: pivot.service
  dropin: 10-mco-default-env.conf
  when: and (eq .release.proxy "units" "envFile") (has .release.proxyDropins "pivot")
  contents: *proxyDropin

- unit: rpm-ostreed.service
  dropin: 10-mco-default-env.conf
  when: and (eq .release.proxy "units" "envFile") (has .release.proxyDropins "rpm-ostreed")
  contents: *proxyDropin

# First boot.

- unit: machine-config-daemon-firstboot.service
  when: eq .release.proxy "units" "envFile"
  contents: |
    [Service]
    {{.unitProxy}}ExecStart=/run/bin/machine-config-daemon firstboot-complete-machineconfig
    [Install]
    WantedBy=multi-user.target

- unit: machine-config-daemon-pull.service
  when: .release.daemonPull
  contents: |
    [Service]
    {{.unitProxy}}ExecStart=/usr/bin/podman pull {{.spec.images.machineConfigOperator | default ""}}
    [Install]
    WantedBy=multi-user.target

# The network.

- unit: nodeip-configuration.service
  when: .release.networkUnits
  contents: |
    [Service]
    {{.unitProxy}}ExecStart=/usr/bin/node-ip set{{if eq .spec.ipFamilies "IPv6" "DualStackIPv6Primary"}} --prefer-ipv6{{end}}{{with .apiAddress}} {{.}}{{end}}
    [Install]
    WantedBy=multi-user.target

- unit: ovs-configuration.service
  when: .release.networkUnits
  contents: |
    [Service]
    ExecStart=/usr/local/bin/configure-ovs.sh {{.spec.networkType | default ""}}
    [Install]
    WantedBy=multi-user.target

- unit: mtu-migration.service
  when: and .spec.network .spec.network.mtuMigration
  contents: |
    [Service]
    ExecStart=/usr/local/bin/mtu-migration.sh '{{toJSON .spec.network.mtuMigration}}'
    [Install]
    WantedBy=multi-user.target

# Platforms.

- path: /etc/kubernetes/manifests/keepalived.yaml
  platforms: [baremetal, nutanix, openstack, vsphere]
  when: and .release.keepalived .apiAddress
  contents: |
    apiVersion: v1
    kind: Pod
    metadata: {name: keepalived, namespace: openshift-{{.platform}}-infra}
    spec:
      containers:
        - name: keepalived
          image: "{{.spec.images.keepalivedImage | default ""}}"
          args: [--api-vip, "{{.apiAddress}}"]

- path: /etc/NetworkManager/dispatcher.d/30-resolv-prepender
  mode: 0755
  platforms: [baremetal, nutanix, openstack, vsphere]
  when: and .release.networkUnits .apiAddress (not .release.resolverScript)
  contents: &resolver |
    #!/bin/sh
    {{range .proxyVariables}}export {{println .}}{{end -}}
    echo "search {{and .spec.dns .spec.dns.spec.baseDomain | default ""}}" >>/etc/resolv.conf

- path: /usr/local/bin/resolv-prepender.sh
  mode: 0755
  platforms: [baremetal, nutanix, openstack, vsphere]
  when: and .release.networkUnits .apiAddress .release.resolverScript
  contents: *resolver

- path: /etc/kubernetes/manifests/apiserver-watcher.yaml
  roles: [master]
  platforms: [azure, gcp]
  when: and .release.apiServerWatcher .spec.infra
  contents: |
    apiVersion: v1
    kind: Pod
    metadata: {name: apiserver-watcher, namespace: kube-system}
    spec:
      containers:
        - name: apiserver-watcher
          image: "{{.spec.images.apiServerWatcherKey | default ""}}"
          args: ["--health-check-url={{.spec.infra.status.apiServerInternalURI}}/readyz"]
