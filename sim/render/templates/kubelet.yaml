# 01-ROLE-kubelet.

- path: /etc/kubernetes/cloud.conf
  contents: '{{.spec.cloudProviderConfig | default ""}}'

- path: /etc/kubernetes/kubelet.conf
  contents: |
    apiVersion: kubelet.config.k8s.io/v1beta1
    kind: KubeletConfiguration
    authentication:
      x509:
        clientCAFile: /etc/kubernetes/kubelet-ca.crt
    cgroupDriver: systemd
    clusterDNS:
      - "{{.spec.clusterDNSIP}}"
    clusterDomain: cluster.local
    maxPods: 250
    serverTLSBootstrap: true
    staticPodPath: /etc/kubernetes/manifests
    {{- if .release.statusFrequency}}
    nodeStatusUpdateFrequency: 10s
    {{- end}}
    {{- with .gates}}
    featureGates:
    {{- range $name, $on := .}}
      {{$name}}: {{$on}}
    {{- end}}
    {{- end}}
    {{- with .tlsMinVersion}}
    tlsMinVersion: {{.}}
    {{- end}}
    {{- with .tlsCipherSuites}}
    tlsCipherSuites:
    {{- range .}}
      - {{.}}
    {{- end}}
    {{- end}}

- unit: kubelet.service
  contents: |
    [Service]
    ExecStart=/usr/bin/kubelet \
      --config=/etc/kubernetes/kubelet.conf \
      --cloud-provider={{.cloudProvider}} \
    {{- if and .spec.cloudProviderConfig (ne .cloudProvider "external") (has .release.cloudConfigFlag .platform)}}
      --cloud-config=/etc/kubernetes/cloud.conf \
    {{- end}}
    {{- if eq .spec.ipFamilies "DualStack" "DualStackIPv6Primary"}}
      --node-ip=${KUBELET_NODE_IPS} \
    {{- else if eq .spec.ipFamilies "IPv6"}}
      --address=:: \
    {{- end}}
      --pod-infra-container-image={{.spec.images.infraImageKey | default ""}} \
      --node-labels=node-role.kubernetes.io/{{.role}}
    [Install]
    WantedBy=multi-user.target
