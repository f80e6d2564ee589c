apiVersion: mcosim/v1
kind: Scenario
name: operand-image-from-two-sources
summary: A new static pod has its image at bootstrap and an empty one in the cluster.
mechanism: Both sides read it and get different values
components: [operator]
cause: Bootstrap looks the image up in the payload, and the operator in a ConfigMap to which nobody added it.
fix: The pull request, whose own CI caught this, has to list the image in that ConfigMap too.
sources:
  - https://github.com/openshift/machine-config-operator/pull/6326

release: "4.20"
platform: openstack
# What the pull request adds: a pod that is written even while its feature is off, and bootstrap's lookup.
templates:
  - path: /etc/kubernetes/disabled-manifests/frr-k8s.yaml
    platforms: &onPremises [baremetal, openstack, vsphere]
    contents: |
      apiVersion: v1
      kind: Pod
      metadata: {name: frr-k8s}
      spec:
        containers:
          - {name: frr, image: "{{.spec.images.frrK8sImage | default ""}}"}
install:
  bootstrap: &knowsImage
    patch:
      - object: ConfigMap/openshift-machine-config-operator/machine-config-operator-images
        merge: {data: {frrK8sImage: registry.example.com/ocp/metallb-frr}}

variants:
  bug:
    platforms: *onPremises
    expect:
      - nodes:
          pool: master
          count: 3
          state: Degraded
          reason: bootstrap generated MC rendered-master-[0-9a-f]{32} and in-cluster generated MC rendered-master-[0-9a-f]{32} for this node do not match
      - drift: {path: /etc/kubernetes/disabled-manifests/frr-k8s.yaml, diff: '-.*metallb-frr', machineConfig: ^00-master$}

  other-platforms:
    summary: A control. Where there is no such pod, the two image tables may differ.
    platforms: [aws, azure, gcp, none, ibmcloud, powervs, external]
    expect: [healthy]

  fixed:
    install: {cluster: *knowsImage}
    expect:
      - healthy
      - platforms: *onPremises
        nodes: {count: 6, file: {path: /etc/kubernetes/disabled-manifests/frr-k8s.yaml, matches: metallb-frr}}

  gate:
    summary: The static pods that the build has, each with an image that the two sides look up apart.
    smallest: {masters: 3, workers: 1}
    platforms: *onPremises
    templates: []
    install: {bootstrap: {}}
    expect:
      - healthy
      - nodes: {file: {path: /etc/kubernetes/manifests/keepalived.yaml, matches: ocp/keepalived-ipfailover}}
