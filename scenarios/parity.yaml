apiVersion: mcosim/v1
kind: Scenario
name: parity
summary: No bug. Bootstrap and the cluster agree on a spread of day-0 inputs, and nodes follow on day 2.

release: "4.20"
platform: aws

variants:
  # Named so that `--all --variant fixed` includes it.
  fixed:
    summary: A proxy, mirrors, TechPreview and configs for masters; then a kernel argument and a scale-up.
    since: "4.20" # for the ClusterImagePolicy
    install:
      config:
        proxy: {httpProxy: "http://proxy.example.com:3128", httpsProxy: "http://proxy.example.com:3128", noProxy: .internal.example.com}
        additionalTrustBundle: &ca |
          -----BEGIN CERTIFICATE-----
          MIHpMIGcoAMCAQICAQEwBQYDK2VwMBMxETAPBgNVBAMMCHByb3h5LWNhMCAXDTI2
          MTIyNjA4NDQwNVoYDzIwNTEwODE3MDg0NDA1WjATMREwDwYDVQQDDAhwcm94eS1j
          YTAqMAUGAytlcAMhAIar1HQHJgttMcBu/19HmSFuBnMzdgJB9yJi4AXX/5/HoxMw
          ETAPBgNVHRMBAf8EBTADAQH/MAUGAytlcANBAJxJCOJwsdwJFrqos+eg7iZk+9sA
          c45jektVJHXA4444nmkfIGrhrfYrb9FccE2eNhuzxG9gLsFHwFTUqhviYgs=
          -----END CERTIFICATE-----
        imageContentSources:
          - {source: registry.example.com/ocp, mirrors: [mirror.example.com/ocp]}
      manifests:
        - apiVersion: config.openshift.io/v1
          kind: FeatureGate
          metadata: {name: cluster}
          spec: {featureSet: TechPreviewNoUpgrade}
        - apiVersion: machineconfiguration.openshift.io/v1
          kind: KubeletConfig
          metadata: {name: max-pods}
          spec:
            machineConfigPoolSelector: &masters {matchLabels: {pools.operator.machineconfiguration.openshift.io/master: ""}}
            logLevel: 4
            tlsSecurityProfile: {type: Modern, modern: {}}
            kubeletConfig: {maxPods: 500, systemReserved: {memory: 3Gi}}
        - apiVersion: machineconfiguration.openshift.io/v1
          kind: ContainerRuntimeConfig
          metadata: {name: log-level}
          spec:
            machineConfigPoolSelector: *masters
            containerRuntimeConfig: {logLevel: debug, pidsLimit: 5000, logSizeMax: 16Ki, overlaySize: 9G}
        - apiVersion: config.openshift.io/v1
          kind: ClusterImagePolicy
          metadata: {name: signed}
          spec:
            scopes: [signed.example.com/team]
            policy: {rootOfTrust: {policyType: PublicKey, publicKey: {keyData: LS0tLS1CRUdJTiBQVUJMSUMgS0VZLS0tLS0KTUZrd0V3WUhLb1pJemowQ0FRWUlLb1pJemowREFRY0RRZ0FFQXRGZ2UyOStveW9sUWYzQStjN3c3ZEVsTCs3ZwpFN25YTWYzNlUra29VOGxzKzlFSURuVVdTOFlLU1NBSlZpMW01RmJEZ3ZOOXk2RE5QcEZTdVZoOTlnPT0KLS0tLS1FTkQgUFVCTElDIEtFWS0tLS0tCg==}}}
        - apiVersion: machineconfiguration.openshift.io/v1
          kind: MachineConfig
          metadata: {name: 50-master-site, labels: {machineconfiguration.openshift.io/role: master}}
          spec:
            kernelArguments: [audit=1]
            config:
              ignition: {version: 3.1.0}
              storage:
                files: [{path: /etc/site.conf, mode: 0644, contents: {source: "data:,lab"}}]
              systemd:
                units: [{name: site.service, enabled: true, contents: "[Service]\nExecStart=/bin/true\n[Install]\nWantedBy=multi-user.target\n"}]
    steps:
      - expect:
          - healthy
          - nodes: {count: 6, reboots: 0}
          - nodes: {pool: master, cmdline: audit=1, file: {path: /etc/site.conf, matches: lab}}
          - nodes: {pool: master, file: {path: /etc/kubernetes/kubelet.conf, matches: 'maxPods"?: 500'}}
          - nodes: {file: {path: /etc/containers/registries.conf, matches: mirror\.example\.com}}
          - nodes: {pool: master, file: {path: /etc/kubernetes/kubelet.conf, matches: 'tlsMinVersion\W+VersionTLS13'}}
          - nodes: {pool: master, file: {path: /etc/systemd/system/kubelet.service.d/20-logging.conf, matches: KUBELET_LOG_LEVEL=4}}
          - nodes: {pool: master, file: {path: /etc/node-sizing-enabled.env, matches: SYSTEM_RESERVED_MEMORY=3Gi}}
          - nodes: {pool: master, file: {path: /etc/crio/crio.conf.d/01-ctrcfg-logLevel, matches: 'log_level = "debug"'}}
          - nodes: {pool: master, file: {path: /etc/crio/crio.conf.d/01-ctrcfg-pidsLimit, matches: pids_limit = 5000}}
          - nodes: {pool: master, file: {path: /etc/crio/crio.conf.d/01-ctrcfg-logSizeMax, matches: log_size_max = 16384}}
          - nodes: {pool: master, file: {path: /etc/containers/storage.conf, matches: 'size = "9G"'}}
          - nodes: {file: {path: /etc/containers/policy.json, matches: 'signed\.example\.com/team\W+type\W+sigstoreSigned'}}
          - nodes: {file: {path: /etc/mco/proxy.env, matches: 'HTTPS_PROXY=http://proxy\.example\.com:3128'}}
          - nodes: {file: {path: /etc/mco/proxy.env, matches: 'NO_PROXY=.*\.internal\.example\.com'}}
          - nodes: {file: {path: /etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt, matches: &inCA YTAqMAUGAytlcAMh}}
          - nodes: {file: {path: /etc/crio/crio.conf.d/00-default, matches: 'pause_image = "\S+/pod@sha256:'}}
      - apply:
          - apiVersion: machineconfiguration.openshift.io/v1
            kind: MachineConfig
            metadata: {name: 50-worker-nosmt, labels: {machineconfiguration.openshift.io/role: worker}}
            spec: {kernelArguments: [nosmt], config: {ignition: {version: 3.1.0}}}
      - addMachine: {name: worker-new}
    expect:
      - healthy
      - nodes: {pool: worker, count: 4, cmdline: nosmt}
      - nodes: {pool: worker, count: 3, reboots: 1}
      - nodes: {pool: master, reboots: 0}
      - never: {nodes: {cordoned: true, atLeast: 2}}
      - never: {nodes: {state: Degraded}}

  registries:
    summary: Every source of registries.conf and policy.json, the CAs of registries and the pull secret, in a dual-stack cluster.
    platform: baremetal
    install:
      config:
        compute: [{name: worker, replicas: 1}]
        imageDigestSources: [{source: registry.example.com/apps, mirrors: [by-digest.example.com/apps]}]
        networking:
          machineNetwork: [{cidr: 10.0.0.0/16}, {cidr: "fd00::/48"}]
          clusterNetwork: [{cidr: 10.128.0.0/14, hostPrefix: 23}, {cidr: "fd01::/48", hostPrefix: 64}]
          serviceNetwork: [172.30.0.0/16, "fd02::/112"]
      manifests:
        - apiVersion: config.openshift.io/v1
          kind: ImageTagMirrorSet
          metadata: {name: by-tag}
          spec: {imageTagMirrors: [{source: tools.example.com/tools, mirrors: [by-tag.example.com/tools]}]}
        - apiVersion: config.openshift.io/v1
          kind: Image
          metadata: {name: cluster}
          spec:
            additionalTrustedCA: {name: registry-cas}
            registrySources:
              insecureRegistries: [lab.example.com]
              blockedRegistries: [blocked.example.com]
        - &userCAs {apiVersion: v1, kind: ConfigMap, metadata: {name: registry-cas, namespace: openshift-config}, data: {old.example.com: *ca}}
    steps:
      - expect:
          - healthy
          - nodes: {file: {path: &registries /etc/containers/registries.conf, matches: lab\.example\.com}}
          - nodes: {file: {path: *registries, matches: by-digest\.example\.com}}
          - nodes: {file: {path: *registries, matches: by-tag\.example\.com}}
          - nodes: {file: {path: /etc/containers/policy.json, matches: blocked\.example\.com}}
          - nodes: {file: {path: /etc/systemd/system/kubelet.service, matches: 'node-ip=\$\{KUBELET_NODE_IPS'}}
          - nodes: {file: {path: /etc/systemd/system/nodeip-configuration.service, lacks: --prefer-ipv6}}
      - apply:
          - apiVersion: config.openshift.io/v1
            kind: ImageDigestMirrorSet
            metadata: {name: later}
            spec: {imageDigestMirrors: [{source: more.example.com/apps, mirrors: [later.example.com/apps]}]}
          - {apiVersion: v1, kind: ConfigMap, metadata: {name: image-registry-ca, namespace: openshift-config-managed}, data: {internal.example.com: *ca}}
          - apiVersion: v1
            kind: Secret
            metadata: {name: pull-secret, namespace: openshift-config}
            type: kubernetes.io/dockerconfigjson
            stringData: {.dockerconfigjson: '{"auths":{"later.example.com":{"auth":"ZXhhbXBsZTpleGFtcGxl"}}}'}
      # A real daemon may put off its first delivery, so the CA from day 0 is looked for only now.
      - expect:
          - nodes: {file: {path: &oldCA /etc/docker/certs.d/old.example.com/ca.crt, matches: *inCA}}
          - nodes: {file: {path: /etc/docker/certs.d/internal.example.com/ca.crt, matches: *inCA}}
      - apply: [{<<: *userCAs, data: {new.example.com..5000: *ca}}]
    expect:
      - healthy
      - nodes: {count: 4, reboots: 0, file: {path: *registries, matches: later\.example\.com}}
      - nodes: {file: {path: /var/lib/kubelet/config.json, matches: later\.example\.com}}
      - nodes: {file: {path: "/etc/docker/certs.d/new.example.com:5000/ca.crt", matches: *inCA}}
      - nodes: {file: {path: *oldCA, absent: true}}

  cloud:
    summary: The cloud config, the CA bundles and what the servers add, with a TLS profile and a Node config. IPv6 is the first of two stacks.
    since: "4.17" # for the TLS profile
    platform: openstack
    platforms: [openstack]
    install:
      config:
        compute: [{name: worker, replicas: 1}]
        fips: true
        platform: {openstack: {apiVIPs: ["fd00::5", 10.0.0.5], ingressVIPs: ["fd00::7", 10.0.0.7]}}
        networking:
          machineNetwork: [{cidr: "fd00::/48"}, {cidr: 10.0.0.0/16}]
          clusterNetwork: [{cidr: "fd01::/48", hostPrefix: 64}, {cidr: 10.128.0.0/14, hostPrefix: 23}]
          serviceNetwork: ["fd02::/112", 172.30.0.0/16]
      manifests:
        - {apiVersion: config.openshift.io/v1, kind: APIServer, metadata: {name: cluster}, spec: {tlsSecurityProfile: {type: Old, old: {}}}}
        - {apiVersion: config.openshift.io/v1, kind: Node, metadata: {name: cluster}, spec: {workerLatencyProfile: MediumUpdateAverageReaction}}
      # The daemon later writes the bundles too, so they are looked for before it starts.
      steps: [{at: {after: ignition, node: master-2}, hold: master-2}, {at: {after: ignition, node: worker-0}, hold: worker-0}]
    steps:
      - expect:
          - nodes: {count: 4, file: {path: /etc/kubernetes/kubelet-ca.crt, matches: CERTIFICATE}}
          - nodes: {count: 4, file: {path: /etc/kubernetes/static-pod-resources/configmaps/cloud-config/ca-bundle.pem, matches: CERTIFICATE}}
          - nodes: {count: 4, file: {path: /etc/mcs-machine-config-content.json, matches: '"name": ?"rendered-'}}
          - nodes: {count: 2, joined: false, file: {path: /etc/ignition-machine-config-encapsulated.json, matches: '"fips":true'}}
      - resume: master-2
        wait: 0s
      - resume: worker-0
    expect:
      - healthy
      - nodes: {count: 4, reboots: 0, file: {path: /etc/kubernetes/cloud.conf, matches: openstack-credentials}}
      - nodes: {file: {path: /etc/kubernetes/kubelet.conf, matches: 'tlsMinVersion\W+VersionTLS10'}}
      - nodes: {pool: worker, file: {path: /etc/kubernetes/kubelet.conf, matches: 'nodeStatusUpdateFrequency\W+20s'}}
      - nodes: {file: {path: /etc/kubernetes/kubelet.conf, matches: "fd02::a"}}
      - nodes: {file: {path: /etc/systemd/system/kubelet.service, matches: 'node-ip=\$\{KUBELET_NODE_IPS'}}
      - nodes: {file: {path: /etc/systemd/system/nodeip-configuration.service, matches: --prefer-ipv6}}
      - nodes: {file: {path: /etc/kubernetes/manifests/keepalived.yaml, matches: "fd00::5"}}
      - nodes: {file: {path: /usr/local/bin/resolv-prepender.sh, matches: search demo\.example\.com}}

  single-node:
    summary: One machine with IPv6 alone, whose operator then gets a proxy and another cloud config. The workers' config has an extension and a kernel type.
    platform: vsphere
    install:
      config:
        controlPlane: {name: master, replicas: 1}
        compute: [{name: worker, replicas: 0}]
        platform: {vsphere: {apiVIPs: null, ingressVIPs: null}}
        networking:
          machineNetwork: [{cidr: "fd00::/48"}]
          clusterNetwork: [{cidr: "fd01::/48", hostPrefix: 64}]
          serviceNetwork: ["fd02::/112"]
      manifests:
        # A fake node cannot install packages, so these go to the pool that has no machines.
        - apiVersion: machineconfiguration.openshift.io/v1
          kind: MachineConfig
          metadata: {name: 50-worker-os, labels: {machineconfiguration.openshift.io/role: worker}}
          spec: {extensions: [usbguard], kernelType: realtime, config: {ignition: {version: 3.2.0}}}
    platforms: [vsphere]
    steps:
      - expect: [healthy, nodes: {count: 1, reboots: 0, file: {path: /etc/kubernetes/kubelet.conf, matches: "fd02::a"}}]
      - patch: {object: Proxy/cluster, merge: {spec: {httpProxy: "http://proxy.example.com:3128"}}}
      - patch: {object: ConfigMap/openshift-config/cloud-provider-config, merge: {data: {config: "[Global]\nsecret-name = other-creds\n"}}}
    expect:
      - healthy
      - nodes: {file: {path: /etc/mco/proxy.env, matches: 'HTTP_PROXY=http://proxy\.example\.com'}}
      - nodes: {file: {path: /etc/kubernetes/cloud.conf, matches: other-creds}}
      - object: {name: &rendered MachineConfig/$(pool.worker.target), field: ".spec.extensions[*]", equals: usbguard}
      - object: {name: *rendered, field: .spec.kernelType, equals: realtime}
      - not: {drift: {pool: worker}}

  add-and-remove:
    summary: A file, a unit, a drop-in, keys and arguments come and go. Two configs of spec 2 each bring a key.
    platform: gcp
    install: {config: {compute: [{name: worker, replicas: 1}]}}
    steps:
      - apply:
          - apiVersion: machineconfiguration.openshift.io/v1
            kind: MachineConfig
            metadata: {name: 50-worker-site, labels: &worker {machineconfiguration.openshift.io/role: worker}}
            spec:
              kernelArguments: [audit=1, nosmt]
              config:
                ignition: {version: 3.2.0}
                storage:
                  files: [{path: /etc/site/site.conf, mode: 0600, contents: {source: "data:,lab"}}]
                systemd:
                  units:
                    - {name: site.service, enabled: true, contents: "[Service]\nExecStart=/bin/true\n[Install]\nWantedBy=multi-user.target\n"}
                    - {name: crio.service, dropins: [{name: 50-site.conf, contents: "[Service]\nNice=1\n"}]}
          - apiVersion: machineconfiguration.openshift.io/v1
            kind: MachineConfig
            metadata: {name: 51-worker-key, labels: *worker}
            spec: {config: {ignition: {version: 2.2.0}, passwd: {users: [{name: core, sshAuthorizedKeys: [ssh-ed25519 FIRST]}]}}}
          - apiVersion: machineconfiguration.openshift.io/v1
            kind: MachineConfig
            metadata: {name: 52-worker-key, labels: *worker}
            spec: {config: {ignition: {version: 2.2.0}, passwd: {users: [{name: core, sshAuthorizedKeys: [ssh-ed25519 SECOND]}]}}}
      - expect:
          - healthy
          - nodes: {name: worker-0, reboots: 1, cmdline: audit=1 nosmt, file: {path: /etc/site/site.conf, matches: lab, mode: 0600}}
          - nodes: {name: worker-0, file: {path: &unit /etc/systemd/system/site.service}}
          - nodes: {name: worker-0, file: {path: &dropin /etc/systemd/system/crio.service.d/50-site.conf}}
      - delete: MachineConfig/51-worker-key
      - expect: [healthy, nodes: {name: worker-0, reboots: 1}] # healthy compares the keys
      - delete: MachineConfig/50-worker-site
    expect:
      - healthy
      - nodes: {name: worker-0, reboots: 2, file: {path: /etc/site/site.conf, absent: true}}
      - nodes: {name: worker-0, file: {path: *unit, absent: true}}
      - nodes: {name: worker-0, file: {path: *dropin, absent: true}}
      - not: {nodes: {name: worker-0, cmdline: audit=1|nosmt}}
      - nodes: {pool: master, reboots: 0}

  pools:
    summary: A second KubeletConfig reaches a paused pool only once that is unpaused, two nodes at a time.
    platform: azure
    install:
      manifests:
        - &first
          apiVersion: machineconfiguration.openshift.io/v1
          kind: KubeletConfig
          metadata: {name: first}
          spec:
            machineConfigPoolSelector: &workers {matchLabels: {pools.operator.machineconfiguration.openshift.io/worker: ""}}
            kubeletConfig: {maxPods: 300}
    steps:
      - patch: {object: MachineConfigPool/worker, merge: {spec: {paused: true, maxUnavailable: 2}}}
        wait: 0s
      - apply: [{<<: *first, metadata: {name: second}, spec: {machineConfigPoolSelector: *workers, kubeletConfig: {maxPods: 400}}}]
      - expect: [nodes: {pool: worker, updated: false, reboots: 0, file: {path: /etc/kubernetes/kubelet.conf, matches: 'maxPods\W+300'}}]
      - patch: {object: MachineConfigPool/worker, merge: {spec: {paused: false}}}
    expect:
      - healthy
      - nodes: {pool: worker, reboots: 1, file: {path: /etc/kubernetes/kubelet.conf, matches: 'maxPods\W+400'}}
      - once: {nodes: {pool: worker, cordoned: true}}
      - never: {nodes: {pool: worker, cordoned: true, atLeast: 3}}
