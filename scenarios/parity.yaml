apiVersion: mcosim/v1
kind: Scenario
name: parity
summary: No bug. Every input reaches the nodes on day 0 and on day 2, and bootstrap and the cluster render both pools alike.

# harness/internal/dev/corpus/testdata/fields.yaml lists the fields that these variants must set.
# Each field needs a check of its effect, since a field that both sides drop causes no drift.
release: "4.20"
platform: aws

variants:
  # Named so that `--all --variant fixed` includes it.
  fixed:
    summary: A proxy, mirrors and configs for masters; then a kernel argument and a scale-up.
    install:
      config:
        proxy: {httpProxy: "http://proxy.example.com:3128", httpsProxy: "http://secure.example.com:3128", noProxy: .internal.example.com}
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
        - &kubeletConfig
          apiVersion: machineconfiguration.openshift.io/v1
          kind: KubeletConfig
          metadata: {name: masters}
          spec:
            machineConfigPoolSelector: &masters {matchLabels: {pools.operator.machineconfiguration.openshift.io/master: ""}}
            logLevel: 4
            tlsSecurityProfile: {type: Modern, modern: {}}
            kubeletConfig: {maxPods: 500, systemReserved: {memory: 3Gi, cpu: 700m, ephemeral-storage: 2Gi}}
        - &runtimeConfig
          apiVersion: machineconfiguration.openshift.io/v1
          kind: ContainerRuntimeConfig
          metadata: {name: masters}
          spec:
            machineConfigPoolSelector: *masters
            containerRuntimeConfig: &runtime {logLevel: debug, pidsLimit: 5000, logSizeMax: 16Ki, overlaySize: 9G, defaultRuntime: crun}
        - &machineConfig
          apiVersion: machineconfiguration.openshift.io/v1
          kind: MachineConfig
          metadata: {name: 50-master-site, labels: &master {machineconfiguration.openshift.io/role: master}}
          spec:
            kernelArguments: [audit=1]
            config:
              ignition: {version: 2.2.0}
              storage:
                files: [{filesystem: root, path: /etc/site.conf, mode: 0644, contents: {source: "data:,lab"}}]
    steps:
      # Every variant has this step. No worker boots from bootstrap's render, so `healthy` would miss a drift of their pool.
      - &installed
        expect:
          - healthy
          - nodes: {reboots: 0}
          - object: {name: MachineConfigPool/master, field: .spec.configuration.name, equals: $(pool.master.bootstrap)}
          - object: {name: MachineConfigPool/worker, field: .spec.configuration.name, equals: $(pool.worker.bootstrap)}
          - not: {drift: {pool: worker}} # names the cause
      - expect:
          - nodes: {pool: master, count: 3, cmdline: audit=1, file: {path: /etc/site.conf, matches: lab}}
          - nodes: {pool: master, file: {path: &kubelet /etc/kubernetes/kubelet.conf, matches: 'maxPods\W+500'}}
          - nodes: {pool: worker, count: 3, file: {path: *kubelet, lacks: 'maxPods\W+500'}}
          - nodes: {file: {path: &registries /etc/containers/registries.conf, matches: 'registry\.example\.com/ocp(?s:.*)mirror\.example\.com/ocp'}}
          - nodes: {pool: master, file: {path: *kubelet, matches: 'tlsMinVersion\W+VersionTLS13'}}
          - &kubeletLogs {nodes: {pool: master, file: {path: /etc/systemd/system/kubelet.service.d/20-logging.conf, matches: KUBELET_LOG_LEVEL=4}}}
          - &reserved {nodes: {pool: master, file: {path: &sizing /etc/node-sizing-enabled.env, matches: 'MEMORY=3Gi\n.*CPU=700m\n.*ES=2Gi'}}}
          - &logLevel {nodes: {pool: master, file: {path: /etc/crio/crio.conf.d/01-ctrcfg-logLevel, matches: 'log_level = .debug'}}}
          - &pidsLimit {nodes: {pool: master, file: {path: /etc/crio/crio.conf.d/01-ctrcfg-pidsLimit, matches: pids_limit = 5000}}}
          - &logSize {nodes: {pool: master, file: {path: /etc/crio/crio.conf.d/01-ctrcfg-logSizeMax, matches: log_size_max = 16384}}}
          - &crun {nodes: {pool: master, file: {path: /etc/crio/crio.conf.d/01-ctrcfg-defaultRuntime, matches: 'default_runtime = .crun'}}}
          - &overlay {nodes: {pool: master, file: {path: &storage /etc/containers/storage.conf, matches: 'size = .9G'}}}
          - &httpProxy {nodes: {file: {path: /etc/mco/proxy.env, matches: 'HTTP_PROXY=http://proxy\.example\.com:3128'}}}
          - &httpsProxy {nodes: {file: {path: /etc/mco/proxy.env, matches: 'HTTPS_PROXY=http://secure\.example\.com:3128'}}}
          - &noProxy {nodes: {file: {path: /etc/mco/proxy.env, matches: 'NO_PROXY=.*\.internal\.example\.com'}}}
          - &trusted {nodes: {file: {path: &anchors /etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt, matches: &inCA YTAqMAUGAytlcAMh}}}
          - nodes: {file: {path: /etc/crio/crio.conf.d/00-default, matches: 'pause_image = "\S+/pod@sha256:'}}
      - apply:
          - <<: *machineConfig
            metadata: {name: 50-worker-nosmt, labels: &worker {machineconfiguration.openshift.io/role: worker}}
            spec: {kernelArguments: [nosmt], config: {ignition: {version: 3.1.0}}}
      - addMachine: {name: worker-new}
    expect:
      - healthy
      - nodes: {pool: worker, count: 4, cmdline: nosmt}
      - nodes: {pool: worker, count: 3, reboots: 1}
      - nodes: {pool: master, reboots: 0}
      - never: {nodes: {cordoned: true, atLeast: 2}}
      - never: {nodes: {state: Degraded}}

  day-0-config:
    summary: Both pools are installed with every field of a MachineConfig. Then the masters' config goes, and the workers' changes.
    platform: external
    platforms: [external]
    install:
      config:
        <<: &small {controlPlane: {name: master, replicas: 1}, compute: [{name: worker, replicas: 1}]}
        platform: {external: {platformName: lab, cloudControllerManager: External}}
      manifests:
        - &masterSite
          <<: *machineConfig
          spec: &site
            osImageURL: &siteOS registry.example.com/site/os@sha256:1111111111111111111111111111111111111111111111111111111111111111
            kernelType: realtime
            extensions: [usbguard, kerberos]
            kernelArguments: [audit=1, nosmt]
            config:
              ignition: {version: 3.2.0}
              passwd: {users: [{name: core, passwordHash: $6$site$first, sshAuthorizedKeys: [ssh-ed25519 SITE]}]}
              storage:
                files:
                  - {path: &byID /etc/site/by-id, mode: 0600, overwrite: true, user: {id: 1001}, group: {id: 1002}, contents: {source: "data:,lab"}}
                  - {path: &byName /etc/site/by-name, mode: 0750, user: {name: core}, group: {name: core}, contents: {source: "data:;base64,bGFi"}}
                  - {path: &zipped /etc/site/zipped, contents: {compression: gzip, source: "data:;base64,H4sIAAAAAAAAA6vKLChITeECAKwAOscHAAAA"}}
                  - {path: /etc/motd, overwrite: true, contents: {source: "data:,lab"}} # the OS has this file, and the next two units
              systemd:
                units:
                  - {name: kdump.service, enabled: true}
                  - {name: chronyd.service, enabled: false}
                  - {name: on.service, enabled: true, contents: &unit "[Service]\nExecStart=/bin/true\n[Install]\nWantedBy=multi-user.target\n"}
                  - {name: off.service, enabled: false, contents: *unit}
                  - {name: masked.service, mask: true}
                  - {name: crio.service, dropins: [{name: 50-site.conf, contents: "[Service]\nNice=1\n"}]}
        - &workerSite {<<: *masterSite, metadata: {name: 50-worker-site, labels: *worker}}
        # Only Ignition applies these fields.
        - <<: *machineConfig
          metadata: {name: 40-worker-first-boot, labels: *worker}
          spec:
            config:
              ignition: {version: 3.4.0}
              kernelArguments: {shouldExist: [mitigations=off], shouldNotExist: [mitigations=auto]}
              storage:
                directories: [{path: /etc/lab, mode: 0700}]
                links: [{path: /etc/lab/link, target: /etc/site/by-id}]
    steps:
      - *installed
      - &hasSite
        expect:
          - healthy # compares the keys and the booted image too
          - object: {name: &masterConfig MachineConfig/$(pool.master.target), field: .spec.osImageURL, equals: *siteOS}
          - nodes: {package: kernel-rt-core}
          - nodes: {package: usbguard}
          - nodes: {package: krb5-workstation}
          - nodes: {package: libkadm5}
          - nodes: {cmdline: audit=1 nosmt, passwordHash: $6$site$first}
          - nodes: {file: {path: &keys /home/core/.ssh/authorized_keys.d/ignition, matches: 'EXAMPLE(?s:.*)SITE|SITE(?s:.*)EXAMPLE'}}
          - nodes: {file: {path: *byID, matches: ^lab$, mode: 0600, owner: "1001:1002"}}
          - nodes: {file: {path: *byName, matches: ^lab$, mode: 0750, owner: "1000:1000"}}
          - nodes: {file: {path: *zipped, matches: ^zipped\n$, mode: 0644, owner: "0:0"}}
          - nodes: {unit: {name: on.service, state: enabled}}
          - nodes: {unit: {name: off.service, state: disabled}}
          - nodes: {unit: {name: masked.service, state: masked}}
          - nodes: {unit: {name: kdump.service, state: enabled}}
          - nodes: {unit: {name: chronyd.service, state: disabled}}
          - nodes: {file: {path: &dropin /etc/systemd/system/crio.service.d/50-site.conf, matches: Nice=1}}
      - expect:
          - nodes: {pool: worker, cmdline: mitigations=off}
          - object: {name: &workerConfig MachineConfig/$(pool.worker.target), field: ".spec.config.storage['directories','links'][*].path", equals: /etc/lab /etc/lab/link}
          - nodes: {file: {path: /etc/systemd/system/kubelet.service, matches: cloud-provider=external}}
      - {delete: MachineConfig/50-master-site, wait: 0s}
      - apply:
          - <<: *workerSite
            spec:
              <<: *site
              osImageURL: &nextOS registry.example.com/site/os@sha256:2222222222222222222222222222222222222222222222222222222222222222
              extensions: [usbguard, sandboxed-containers, ipsec]
              kernelArguments: [audit=0, nosmt]
              config:
                ignition: {version: 3.2.0}
                passwd: {users: [{name: core, passwordHash: $6$site$second, sshAuthorizedKeys: [ssh-ed25519 NEXT]}]}
                storage:
                  files:
                    - {path: *byID, mode: 0600, user: {id: 1003}, contents: {source: "data:,lab"}}
                    - {path: *byName, mode: 0640, user: {name: core}, group: {name: core}, contents: {source: "data:;base64,bGFi"}}
                    - {path: *zipped, contents: {source: "data:,plain"}}
                systemd:
                  units:
                    - {name: on.service, enabled: false, contents: *unit}
                    - {name: off.service, enabled: true, contents: *unit}
                    - {name: masked.service, mask: false}
                    - {name: crio.service, dropins: [{name: 50-site.conf, contents: "[Service]\nNice=2\n"}]}
      - &masterLacksSite
        expect:
          - healthy
          - not: {object: {name: *masterConfig, field: .spec.osImageURL, equals: *siteOS}}
          - not: {nodes: {pool: master, package: kernel-rt-core}}
          - not: {nodes: {pool: master, package: usbguard}}
          - not: {nodes: {pool: master, cmdline: audit=1|nosmt}}
          - not: {nodes: {pool: master, passwordHash: $6$site$first}}
          - nodes: {pool: master, file: {path: *keys, matches: EXAMPLE, lacks: SITE}}
          - nodes: {pool: master, file: {path: *byID, absent: true}, unit: {name: on.service, state: absent}}
          - nodes: {pool: master, file: {path: *dropin, absent: true}, unit: {name: masked.service, state: absent}}
    expect:
      - healthy
      - object: {name: *workerConfig, field: .spec.osImageURL, equals: *nextOS}
      - nodes: {count: 2, reboots: 1}
      - nodes: {pool: worker, package: kernel-rt-core}
      - nodes: {pool: worker, package: usbguard}
      - nodes: {pool: worker, package: kata-containers}
      - nodes: {pool: worker, package: libreswan}
      - not: {nodes: {pool: worker, package: libkadm5}}
      - nodes: {pool: worker, cmdline: audit=0 nosmt, passwordHash: $6$site$second, file: {path: *keys, matches: NEXT, lacks: SITE}}
      - nodes: {pool: worker, file: {path: *byID, owner: "1003:0"}, unit: {name: on.service, state: disabled}}
      - nodes: {pool: worker, file: {path: *byName, mode: 0640}, unit: {name: off.service, state: enabled}}
      - nodes: {pool: worker, file: {path: *zipped, matches: ^plain$}, unit: {name: masked.service, state: absent}}
      - nodes: {pool: worker, file: {path: *dropin, matches: Nice=2}}

  add-and-remove:
    summary: The same fields come and go on day 2. Before that, an extension, a kernel type, a password and keys each come alone.
    platform: gcp
    install: {config: *small}
    steps:
      - *installed
      # In a larger change, another field would set off the OS update or the reboot.
      - apply:
          - {<<: *masterSite, spec: {extensions: [kernel-devel]}}
          - {<<: *workerSite, spec: {kernelType: realtime}}
      - expect:
          - nodes: {pool: master, reboots: 1, package: kernel-headers}
          - nodes: {pool: worker, reboots: 1, package: kernel-rt-core}
      - apply:
          - <<: *machineConfig
            metadata: {name: 51-master-password, labels: *master}
            spec: {config: {ignition: {version: 3.2.0}, passwd: {users: [{name: core, passwordHash: $6$site$alone}]}}}
          - <<: *machineConfig
            metadata: {name: 51-worker-key, labels: *worker}
            spec: {config: {ignition: {version: 2.2.0}, passwd: {users: [{name: core, sshAuthorizedKeys: [ssh-ed25519 FIRST]}]}}}
          - <<: *machineConfig
            metadata: {name: 52-worker-key, labels: *worker}
            spec: {config: {ignition: {version: 2.2.0}, passwd: {users: [{name: core, sshAuthorizedKeys: [ssh-ed25519 SECOND]}]}}}
      - expect:
          - nodes: {pool: master, reboots: 1, passwordHash: $6$site$alone}
          - nodes: {pool: worker, reboots: 1, file: {path: *keys, matches: 'FIRST(?s:.*)SECOND'}}
      - {delete: MachineConfig/51-master-password, wait: 0s}
      - apply: [*masterSite, *workerSite]
      - *hasSite
      - {delete: MachineConfig/51-worker-key, wait: 0s}
      - delete: MachineConfig/50-master-site
      - *masterLacksSite
    expect:
      - healthy
      - nodes: {pool: master, reboots: 3, file: {path: /etc/motd, matches: CoreOS}}
      - nodes: {pool: master, unit: {name: kdump.service, state: disabled}}
      - nodes: {pool: master, unit: {name: chronyd.service, state: enabled}}
      - nodes: {pool: worker, reboots: 2, file: {path: *keys, matches: SECOND, lacks: FIRST}}

  registries:
    summary: Mirrors, the Image config, the CAs of registries and the pull secret change without a reboot, in a dual-stack cluster.
    platform: baremetal
    install:
      config:
        <<: *small
        pullSecret: '{"auths":{"first.example.com":{"auth":"ZXhhbXBsZTpleGFtcGxl"}}}'
        networking:
          machineNetwork: [{cidr: 10.0.0.0/16}, {cidr: "fd00::/48"}]
          clusterNetwork: [{cidr: 10.128.0.0/14, hostPrefix: 23}, {cidr: "fd01::/48", hostPrefix: 64}]
          serviceNetwork: [172.30.0.0/16, "fd02::/112"]
      # A daemon drains no node of a cluster with one master, and two more masters would only cost time.
      bootstrap: &drains {patch: [{object: Infrastructure/cluster, merge: {status: {controlPlaneTopology: HighlyAvailable}}}]}
      cluster: *drains
      manifests:
        - &byDigest
          apiVersion: config.openshift.io/v1
          kind: ImageDigestMirrorSet
          metadata: {name: by-digest}
          spec: {imageDigestMirrors: [{source: apps.example.com/a, mirrors: [by-digest.example.com/a], mirrorSourcePolicy: NeverContactSource}]}
        - &byTag
          apiVersion: config.openshift.io/v1
          kind: ImageTagMirrorSet
          metadata: {name: by-tag}
          spec: {imageTagMirrors: [{source: tools.example.com/a, mirrors: [by-tag.example.com/a], mirrorSourcePolicy: NeverContactSource}]}
        - &image
          apiVersion: config.openshift.io/v1
          kind: Image
          metadata: {name: cluster}
          spec:
            additionalTrustedCA: {name: registry-cas}
            registrySources: {insecureRegistries: [lab.example.com], blockedRegistries: [blocked.example.com]}
        - &userCAs {apiVersion: v1, kind: ConfigMap, metadata: {name: registry-cas, namespace: openshift-config}, data: {old.example.com: *ca}}
    steps:
      - *installed
      - expect:
          - nodes: {file: {path: *registries, matches: 'lab\.example\.com\W+insecure = true'}}
          - nodes: {file: {path: *registries, matches: 'blocked\.example\.com\W+blocked = true'}}
          - nodes: {file: {path: *registries, matches: 'apps\.example\.com/a\W+blocked = true[^/]+by-digest\.example\.com/a\W+pull-from-mirror\W+digest-only'}}
          - nodes: {file: {path: *registries, matches: 'tools\.example\.com/a\W+blocked = true[^/]+by-tag\.example\.com/a\W+pull-from-mirror\W+tag-only'}}
          - &blocked {nodes: {file: {path: &policy /etc/containers/policy.json, matches: 'blocked\.example\.com\W+type\W+reject'}}}
          - nodes: {file: {path: &pullSecret /var/lib/kubelet/config.json, matches: first\.example\.com}}
          - nodes: {file: {path: /etc/systemd/system/kubelet.service, matches: 'node-ip=\$\{KUBELET_NODE_IPS'}}
          - nodes: {file: {path: /etc/systemd/system/nodeip-configuration.service, lacks: --prefer-ipv6}}
      - apply:
          - apiVersion: operator.openshift.io/v1alpha1
            kind: ImageContentSourcePolicy
            metadata: {name: later}
            spec: {repositoryDigestMirrors: [{source: more.example.com/a, mirrors: [later.example.com/a]}]}
          - {apiVersion: v1, kind: ConfigMap, metadata: {name: image-registry-ca, namespace: openshift-config-managed}, data: {internal.example.com: *ca}}
          - apiVersion: v1
            kind: Secret
            metadata: {name: pull-secret, namespace: openshift-config}
            type: kubernetes.io/dockerconfigjson
            data: {.dockerconfigjson: eyJhdXRocyI6eyJsYXRlci5leGFtcGxlLmNvbSI6eyJhdXRoIjoiWlhoaGJYQnNaVHBsZUdGdGNHeGwifX19}
      - expect:
          - nodes: {unit: {name: crio.service, reloads: 1}, file: {path: *registries, matches: 'more\.example\.com/a[^/]+later\.example\.com/a'}}
          - nodes: {file: {path: *pullSecret, matches: later\.example\.com, lacks: first\.example\.com}}
          # A real daemon may put off its first delivery, so the CA from day 0 is looked for only now.
          - nodes: {file: {path: &oldCA /etc/docker/certs.d/old.example.com/ca.crt, matches: *inCA}}
          - nodes: {file: {path: /etc/docker/certs.d/internal.example.com/ca.crt, matches: *inCA}}
      - {delete: ImageContentSourcePolicy/later, wait: 0s}
      - apply:
          - <<: *byDigest
            metadata: {name: more}
            spec: {imageDigestMirrors: [{source: apps.example.com/b, mirrors: [by-digest.example.com/b], mirrorSourcePolicy: NeverContactSource}]}
          - <<: *byTag
            metadata: {name: more}
            spec: {imageTagMirrors: [{source: tools.example.com/b, mirrors: [by-tag.example.com/b], mirrorSourcePolicy: NeverContactSource}]}
          - {<<: *userCAs, metadata: {name: next-cas, namespace: openshift-config}, data: {new.example.com..5000: *ca}}
          - <<: *image
            spec:
              additionalTrustedCA: {name: next-cas}
              registrySources: {insecureRegistries: [test.example.com], allowedRegistries: [allowed.example.com]}
    expect:
      - healthy
      - once: {nodes: {pool: worker, cordoned: true}}
      - nodes: {count: 2, reboots: 0, file: {path: *registries, matches: 'test\.example\.com\W+insecure = true', lacks: (lab|blocked|later)\.example\.com}}
      - nodes: {file: {path: *registries, matches: 'apps\.example\.com/b\W+blocked = true[^/]+by-digest\.example\.com/b\W+pull-from-mirror\W+digest-only'}}
      - nodes: {file: {path: *registries, matches: 'tools\.example\.com/b\W+blocked = true[^/]+by-tag\.example\.com/b\W+pull-from-mirror\W+tag-only'}}
      - &allowed {nodes: {file: {path: *policy, matches: 'default\W+type\W+reject(?s:.*)allowed\.example\.com\W+type\W+insecureAcceptAnything'}}}
      - nodes: {file: {path: "/etc/docker/certs.d/new.example.com:5000/ca.crt", matches: *inCA}}
      - nodes: {file: {path: *oldCA, absent: true}}

  producers:
    summary: Kubelet, runtime, image and network settings change and then go, behind the user's own load balancer.
    requires: mco
    platform: nutanix
    platforms: [nutanix]
    install:
      config:
        <<: *small
        platform: {nutanix: {loadBalancer: {type: UserManaged}}}
        networking: {networkType: Calico}
      manifests:
        - <<: *kubeletConfig
          spec: {machineConfigPoolSelector: *masters, autoSizingReserved: false, kubeletConfig: &tuned {protectKernelDefaults: false, reservedSystemCPUs: 0-1}}
        - &workerKubelet
          <<: *kubeletConfig
          metadata: {name: workers}
          spec:
            machineConfigPoolSelector: &workers {matchLabels: {pools.operator.machineconfiguration.openshift.io/worker: ""}}
            autoSizingReserved: true
            tlsSecurityProfile: &customTLS {type: Custom, custom: {minTLSVersion: VersionTLS11, ciphers: [ECDHE-RSA-AES128-GCM-SHA256]}}
        - {<<: *runtimeConfig, metadata: {name: workers}, spec: {machineConfigPoolSelector: *workers, containerRuntimeConfig: {logLevel: warn}}}
        - {<<: *image, spec: {registrySources: {allowedRegistries: [allowed.example.com], containerRuntimeSearchRegistries: [search.example.com]}}}
        - {apiVersion: config.openshift.io/v1, kind: Node, metadata: {name: cluster}, spec: {workerLatencyProfile: MediumUpdateAverageReaction}}
    steps:
      - *installed
      - expect:
          - nodes: {pool: master, file: {path: *sizing, matches: NODE_SIZING_ENABLED=false}}
          - nodes: {pool: worker, file: {path: *sizing, matches: NODE_SIZING_ENABLED=true}}
          - nodes: {pool: worker, file: {path: *kubelet, matches: 'nodeStatusUpdateFrequency\W+20s'}} # a KubeletConfig keeps the latency profile
          - nodes: {pool: master, file: &isTuned {path: *kubelet, matches: 'reservedSystemCPUs\W+0-1', lacks: 'protectKernelDefaults\W+true|system-reserved'}}
          - nodes: {pool: worker, file: &hasCustomTLS {path: *kubelet, matches: 'tlsCipherSuites\W+TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256\W+tlsMinVersion\W+VersionTLS11'}}
          - nodes: {pool: worker, file: {path: &crioLog /etc/crio/crio.conf.d/01-ctrcfg-logLevel, matches: warn}}
          - *allowed
          - nodes: {file: {path: &search /etc/containers/registries.conf.d/01-image-searchRegistries.conf, matches: search\.example\.com}}
          - nodes: {file: {path: &keepalived /etc/kubernetes/disabled-manifests/keepalived.yaml, matches: '10\.0\.0\.5(?s:.*)10\.0\.0\.7'}}
          - nodes: {unit: {name: ovs-configuration.service, state: disabled}}
          - nodes: {file: {path: /etc/kubernetes/apiserver-url.env, matches: api-int\.demo\.example\.com}}
      - patch:
          object: Network/cluster
          merge:
            status:
              networkType: Calico
              migration: {networkType: OVNKubernetes, mtu: {machine: {from: 1500, to: 9000}, network: {from: 1400, to: 8900}}}
        wait: 0s
      - patch: {object: Infrastructure/cluster, merge: {status: {platformStatus: {nutanix: {apiServerInternalIPs: [10.0.0.15], ingressIPs: [10.0.0.17]}}}}}
        wait: 0s
      - {delete: KubeletConfig/masters, wait: 0s}
      - {delete: ContainerRuntimeConfig/workers, wait: 0s}
      - apply:
          - <<: *kubeletConfig
            metadata: {name: later}
            spec:
              machineConfigPoolSelector: *masters
              logLevel: 4
              tlsSecurityProfile: *customTLS
              kubeletConfig: {systemReserved: {memory: 3Gi, cpu: 700m, ephemeral-storage: 2Gi}}
          - {<<: *workerKubelet, spec: {machineConfigPoolSelector: *workers, autoSizingReserved: false, tlsSecurityProfile: {type: Old, old: {}}, kubeletConfig: *tuned}}
          - *runtimeConfig
          - {<<: *image, spec: {registrySources: {blockedRegistries: [blocked.example.com], containerRuntimeSearchRegistries: [find.example.com]}}}
      - expect:
          - healthy
          - nodes: {pool: master, file: *hasCustomTLS}
          - nodes: {pool: master, file: {path: *kubelet, lacks: reservedSystemCPUs}}
          - nodes: {pool: worker, file: *isTuned}
          - nodes: {pool: worker, file: {path: *kubelet, matches: 'tlsMinVersion\W+VersionTLS10'}}
          - nodes: {pool: worker, file: {path: *sizing, matches: NODE_SIZING_ENABLED=false}}
          - nodes: {pool: worker, file: {path: *crioLog, absent: true}}
          - *kubeletLogs
          - *reserved
          - *logLevel
          - *pidsLimit
          - *logSize
          - *crun
          - *overlay
          - *blocked
          - nodes: {file: {path: *search, matches: find\.example\.com}}
          - nodes: {file: {path: *keepalived, matches: '10\.0\.0\.15(?s:.*)10\.0\.0\.17'}}
          - nodes: {file: {path: /etc/systemd/system/mtu-migration.service, matches: '=TARGET_MTU=9000\s+\S+CURRENT_MTU=1500\s+\S+CNI_TARGET_MTU=8900'}}
          - &ovn {nodes: {unit: {name: ovs-configuration.service, state: enabled}}}
      - {patch: {object: Network/cluster, merge: {status: {networkType: OVNKubernetes, migration: null}}}, wait: 0s}
      - {delete: KubeletConfig/later, wait: 0s}
      - patch: {object: Image/cluster, merge: {spec: {registrySources: null}}}
    expect:
      - healthy
      - *ovn
      - nodes: {unit: {name: mtu-migration.service, state: absent}, file: {path: *search, absent: true}}
      - nodes: {file: {path: *policy, lacks: blocked\.example\.com}}
      - nodes: {pool: master, file: {path: *kubelet, lacks: VersionTLS11}}
      - never: {nodes: {cordoned: true}} # a cluster with one master is never drained

  cloud:
    summary: The cloud config, the CA bundles and what the servers add, with a TLS profile and a Node config that later change. IPv6 is the first of two stacks.
    since: "4.17" # for the TLS profile
    platform: openstack
    platforms: [openstack]
    install:
      config:
        <<: *small
        fips: true
        platform: {openstack: {apiVIPs: ["fd00::5", 10.0.0.5], ingressVIPs: ["fd00::7", 10.0.0.7]}}
        networking:
          machineNetwork: [{cidr: "fd00::/48"}, {cidr: 10.0.0.0/16}]
          clusterNetwork: [{cidr: "fd01::/48", hostPrefix: 64}, {cidr: 10.128.0.0/14, hostPrefix: 23}]
          serviceNetwork: ["fd02::/112", 172.30.0.0/16]
      manifests:
        - {apiVersion: config.openshift.io/v1, kind: APIServer, metadata: {name: cluster}, spec: {tlsSecurityProfile: *customTLS}}
        - {apiVersion: config.openshift.io/v1, kind: Node, metadata: {name: cluster}, spec: {workerLatencyProfile: MediumUpdateAverageReaction, cgroupMode: v2}}
        - {<<: *kubeletConfig, spec: {machineConfigPoolSelector: *masters, kubeletConfig: {maxPods: 500}}} # must keep the TLS profile
      # The daemon later writes the bundles too, so they are looked for before it starts.
      steps: [{at: {after: ignition, node: master-0}, hold: master-0}, {at: {after: ignition, node: worker-0}, hold: worker-0}]
    steps:
      - expect:
          - nodes: {count: 2, file: {path: /etc/kubernetes/kubelet-ca.crt, matches: CERTIFICATE}}
          - nodes: {count: 2, file: {path: &cloudCA /etc/kubernetes/static-pod-resources/configmaps/cloud-config/ca-bundle.pem, matches: CERTIFICATE}}
          - nodes: {count: 2, file: {path: /etc/mcs-machine-config-content.json, matches: '"name": ?"rendered-'}}
          - nodes: {count: 2, joined: false, file: {path: /etc/ignition-machine-config-encapsulated.json, matches: '"fips":true'}}
      - resume: master-0
        wait: 0s
      - resume: worker-0
      - *installed
      - expect:
          - nodes: {cmdline: unified_cgroup_hierarchy=1, file: {path: /etc/kubernetes/cloud.conf, matches: openstack-credentials}}
          - nodes: {file: *hasCustomTLS}
          - nodes: {pool: worker, file: {path: *kubelet, matches: 'nodeStatusUpdateFrequency\W+20s'}}
          - nodes: {file: {path: *kubelet, matches: "fd02::a"}}
          - nodes: {file: {path: /etc/systemd/system/kubelet.service, matches: 'node-ip=\$\{KUBELET_NODE_IPS'}}
          - nodes: {file: {path: /etc/systemd/system/nodeip-configuration.service, matches: --prefer-ipv6}}
          - nodes: {file: {path: /etc/kubernetes/manifests/keepalived.yaml, matches: "fd00::5"}}
          - nodes: {file: {path: /usr/local/bin/resolv-prepender.sh, matches: search demo\.example\.com}}
      - patch:
          object: ConfigMap/openshift-config/cloud-provider-config
          merge:
            data:
              ca-bundle.pem: &nextCA |
                -----BEGIN CERTIFICATE-----
                MIHnMIGaoAMCAQICAQIwBQYDK2VwMBIxEDAOBgNVBAMMB25leHQtY2EwIBcNMjYx
                MjMxMDkyNDIwWhgPMjA1MTA4MjIwOTI0MjBaMBIxEDAOBgNVBAMMB25leHQtY2Ew
                KjAFBgMrZXADIQAbD73lTwlqRP+T15e7Ry5RUHeft4XBlFJZtvXM4paWY6MTMBEw
                DwYDVR0TAQH/BAUwAwEB/zAFBgMrZXADQQBPLMZ+6fiUXC9rVkrfyaLKU01jWrTc
                y5JuxbxZChudPLV/CTu12jcwsPFLTqZIPTY6YkhHraiEx9MBRhYstcQC
                -----END CERTIFICATE-----
      - expect: [nodes: {reboots: 0, file: {path: *cloudCA, matches: &inNextCA KjAFBgMrZXADIQAbD73l}}]
      - {delete: KubeletConfig/masters, wait: 0s} # upstream does not render a KubeletConfig again when a profile changes
      - patch: {object: Node.config/cluster, merge: {spec: {workerLatencyProfile: LowUpdateSlowReaction}}}
        wait: 0s
      - patch: {object: APIServer/cluster, merge: {spec: {tlsSecurityProfile: {custom: {minTLSVersion: VersionTLS10, ciphers: [ECDHE-RSA-AES256-GCM-SHA384]}}}}}
    expect:
      - healthy
      - nodes: {file: {path: *kubelet, matches: 'tlsCipherSuites\W+TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384\W+tlsMinVersion\W+VersionTLS10'}}
      - nodes: {pool: worker, file: {path: *kubelet, matches: 'nodeStatusUpdateFrequency\W+1m0s'}}

  single-node:
    summary: One machine with IPv6 alone gets a proxy, CAs, feature gates and another cloud config. Pools without machines take what no node here can boot.
    platform: vsphere
    platforms: [vsphere]
    install:
      config:
        controlPlane: {name: master, replicas: 1}
        compute: [{name: worker, replicas: 0}]
        platform: {vsphere: {apiVIPs: null, ingressVIPs: null}}
        featureSet: CustomNoUpgrade
        featureGates: [FirstGate=true, SecondGate=false]
        networking:
          machineNetwork: [{cidr: "fd00::/48"}]
          clusterNetwork: [{cidr: "fd01::/48", hostPrefix: 64}]
          serviceNetwork: ["fd02::/112"]
      manifests:
        - {<<: *workerSite, spec: {kernelType: 64k-pages, baseOSExtensionsContainerImage: *siteOS}}
        - <<: *machineConfig
          metadata: {name: 40-worker-disks, labels: *worker}
          spec:
            config:
              ignition: {version: 3.2.0}
              passwd: {groups: [name: lab]}
              storage:
                disks: [device: /dev/sdb]
                raid: [{name: data, level: raid1, devices: [/dev/sdb, /dev/sdc]}]
                filesystems: [{device: /dev/md/data, format: xfs}]
        - &infra
          apiVersion: machineconfiguration.openshift.io/v1
          kind: MachineConfigPool
          metadata: {name: infra}
          spec:
            machineConfigSelector: {matchExpressions: [{key: machineconfiguration.openshift.io/role, operator: In, values: [worker, infra]}]}
            nodeSelector: {matchLabels: {node-role.kubernetes.io/infra: ""}}
    steps:
      - *installed
      - expect:
          - nodes: {count: 1, file: {path: *kubelet, matches: "fd02::a"}}
          - nodes: {file: {path: *kubelet, matches: 'FirstGate\W+true(?s:.*)SecondGate\W+false'}}
          - object: {name: *workerConfig, field: &os "{.spec.kernelType} {.spec.baseOSExtensionsContainerImage}", matches: '^64k-pages \S+:1111'}
          - object:
              name: *workerConfig
              field: "{.spec.config.passwd.groups[*].name} {.spec.config.storage['disks','filesystems'][*].device} {.spec.config.storage.raid[*].level}"
              equals: lab /dev/sdb /dev/md/data raid1
          - object: {name: &infraConfig MachineConfig/$(pool.infra.target), field: *os, matches: '^64k-pages \S+:1111'}
      - patch: {object: FeatureGate/cluster, merge: {spec: {customNoUpgrade: {enabled: [SecondGate], disabled: [FirstGate]}}}}
      - expect: [nodes: {file: {path: *kubelet, matches: 'FirstGate\W+false(?s:.*)SecondGate\W+true'}}]
      - apply:
          - {<<: *userCAs, metadata: {name: user-ca-bundle, namespace: openshift-config}, data: {ca-bundle.crt: *ca}}
          - {<<: *userCAs, metadata: {name: proxy-ca, namespace: openshift-config}, data: {ca-bundle.crt: *nextCA}}
          - <<: *machineConfig
            metadata: {name: 50-arm, labels: {machineconfiguration.openshift.io/role: arm}}
            spec: {kernelType: 64k-pages, baseOSExtensionsContainerImage: *nextOS}
        wait: 0s
      - patch: {object: MachineConfigPool/infra, merge: {spec: {machineConfigSelector: {matchExpressions: [{key: machineconfiguration.openshift.io/role, operator: In, values: [worker, arm]}]}}}}
        wait: 0s
      - {delete: MachineConfig/50-worker-site, wait: 0s}
      - patch:
          object: Proxy/cluster
          merge: {spec: {httpProxy: "http://proxy.example.com:3128", httpsProxy: "http://secure.example.com:3128", noProxy: .internal.example.com, trustedCA: {name: proxy-ca}}}
        wait: 0s
      - patch: {object: ConfigMap/openshift-config/cloud-provider-config, merge: {data: {config: "[Global]\nsecret-name = other-creds\n"}}}
    expect:
      - healthy
      - *httpProxy
      - *httpsProxy
      - *noProxy
      - *trusted
      - nodes: {file: {path: *anchors, matches: *inNextCA}}
      - nodes: {file: {path: /etc/kubernetes/cloud.conf, matches: other-creds}}
      - object: {name: *workerConfig, field: .spec.kernelType, equals: default}
      - object: {name: *infraConfig, field: *os, matches: '^64k-pages \S+:2222'}

  pools:
    summary: A second KubeletConfig reaches a paused pool only once that is unpaused, two nodes at a time. Then both pools refuse what only Ignition can do.
    platform: azure
    install:
      config: {controlPlane: {name: master, replicas: 1}}
      bootstrap: *drains
      cluster: *drains
      manifests: [{<<: *workerKubelet, spec: {machineConfigPoolSelector: *workers, kubeletConfig: {maxPods: 300, enforceNodeAllocatable: [none]}}}]
    steps:
      - *installed
      - patch: {object: MachineConfigPool/worker, merge: {spec: {paused: true, maxUnavailable: 2}}}
        wait: 0s
      - apply: [{<<: *kubeletConfig, metadata: {name: second}, spec: {machineConfigPoolSelector: *workers, kubeletConfig: {maxPods: 400, enforceNodeAllocatable: [pods]}}}]
      - expect:
          - nodes: {pool: worker, updated: false, reboots: 0, file: {path: *kubelet, matches: 'maxPods\W+300'}}
          - nodes: {pool: worker, file: {path: *kubelet, matches: 'enforceNodeAllocatable\W+none'}}
      - patch: {object: MachineConfigPool/worker, merge: {spec: {paused: false}}}
      - expect:
          - healthy
          - nodes: {pool: worker, reboots: 1, file: {path: *kubelet, matches: 'maxPods\W+400'}}
          - nodes: {pool: worker, file: {path: *kubelet, matches: 'enforceNodeAllocatable\W+pods', lacks: system-reserved}}
          - once: {nodes: {pool: worker, cordoned: true}}
          - never: {nodes: {pool: worker, cordoned: true, atLeast: 3}}
      - apply:
          - {<<: *masterSite, spec: {config: {ignition: {version: 3.4.0}, storage: {disks: [device: /dev/sdb]}}}}
          - {<<: *workerSite, spec: {config: {ignition: {version: 3.4.0}, storage: {raid: [{name: data, level: raid1, devices: [/dev/sdb, /dev/sdc]}]}}}}
      - expect:
          - pool: {name: master, conditions: {RenderDegraded: {status: "True", message: disks section}}}
          - pool: {name: worker, conditions: {RenderDegraded: {status: "True", message: raid section}}}
      - apply:
          - {<<: *masterSite, spec: {config: {ignition: {version: 3.4.0}, storage: {filesystems: [{device: /dev/sdb, format: xfs}]}}}}
          - {<<: *workerSite, spec: {config: {ignition: {version: 3.4.0}, storage: {directories: [path: /etc/lab]}}}}
      - expect:
          - pool: {name: master, conditions: {RenderDegraded: {status: "True", message: filesystems section}}}
          - pool: {name: worker, conditions: {RenderDegraded: {status: "True", message: directories section}}}
      - apply:
          - {<<: *masterSite, spec: {config: {ignition: {version: 3.4.0}, storage: {links: [{path: /etc/link, target: /etc/hosts}]}}}}
          - {<<: *workerSite, spec: {config: {ignition: {version: 3.4.0}, storage: {files: [{path: /etc/lab, contents: {source: "data:,"}, append: [source: "data:,lab"]}]}}}}
      - expect:
          - pool: {name: master, conditions: {RenderDegraded: {status: "True", message: links section}}}
          - pool: {name: worker, conditions: {RenderDegraded: {status: "True", message: includes append}}}
      - apply:
          - {<<: *masterSite, spec: {config: {ignition: {version: 3.4.0}, kernelArguments: {shouldExist: [nosmt]}}}}
          - {<<: *workerSite, spec: {config: {ignition: {version: 3.4.0}, passwd: {groups: [name: lab]}}}}
      - expect:
          - pool: {name: master, conditions: {RenderDegraded: {status: "True", message: kargs section}}}
          - pool: {name: worker, conditions: {RenderDegraded: {status: "True", message: Groups section}}}
      - apply:
          - {<<: *masterSite, spec: {fips: true}}
          - {<<: *workerSite, spec: {config: {ignition: {version: 3.4.0}, passwd: {users: [name: lab]}}}}
      - expect:
          - pool: {name: master, conditions: {RenderDegraded: {status: "True", message: FIPS}}}
          - pool: {name: worker, conditions: {RenderDegraded: {status: "True", message: non-core user}}}
      - {delete: MachineConfig/50-master-site, wait: 0s}
      - delete: MachineConfig/50-worker-site
    expect: [healthy, pool: {name: master, renders: 1}]

  hand-edits:
    summary: The drift monitor notices each kind of edit, and so does a daemon that starts. Then a kernel argument is deleted, and an OS update is lost.
    platform: none
    install:
      config: {<<: *small, compute: [{name: worker, replicas: 5}]} # validation reports only a node's first fault
      manifests:
        - <<: *workerSite
          spec:
            kernelArguments: [nosmt]
            config:
              ignition: {version: 3.2.0}
              storage: {files: [{path: /etc/site.conf, mode: 0644, contents: &lab {source: "data:,lab"}}]}
              systemd: {units: [{name: on.service, enabled: true, contents: *unit, dropins: [{name: nice.conf, contents: "[Service]\nNice=1\n"}]}]}
    steps:
      - *installed
      - {edit: {node: worker-0, write: {/etc/site.conf: {contents: lap}}}, wait: 0s}
      - {edit: {node: worker-1, write: {/etc/site.conf: {contents: lab, mode: 0600}}}, wait: 0s}
      - {edit: {node: worker-2, remove: [/etc/site.conf]}, wait: 0s}
      - {edit: {node: worker-3, write: {/etc/systemd/system/on.service: {contents: edited}}}, wait: 0s}
      - edit: {node: worker-4, write: {/etc/systemd/system/on.service.d/nice.conf: {contents: edited}}}
      - &noticed
        expect:
          - nodes: {pool: worker, state: Degraded, log: ConfigDriftDetected}
          - nodes: {name: worker-0, reason: content mismatch for file .*/site\.conf}
          - nodes: {name: worker-1, reason: mode mismatch for file.*/site\.conf}
          - nodes: {name: worker-2, reason: could not stat file .*/site\.conf}
          - nodes: {name: worker-3, reason: content mismatch for file .*/on\.service}
          - nodes: {name: worker-4, reason: content mismatch for file .*/nice\.conf}
          - pool: {name: worker, degraded: 5, conditions: {NodeDegraded: True, Degraded: True}}
      - restart: worker-* # a daemon that found no fault would say Done
      - *noticed
      - {edit: {node: worker-0, deleteArgs: [nosmt]}, wait: 0s}
      - {reboot: worker-0, wait: 0s}
      - {fail: {node: master-0, step: finalize}, wait: 0s}
      - apply: [{<<: *masterSite, spec: {osImageURL: *siteOS}}]
    expect:
      - nodes: {name: worker-0, state: Degraded, reason: '(?i)missing expected kernel arguments: \[nosmt\]'}
      - nodes: {name: master-0, state: Degraded, reason: expected target osImageURL}

  disruption:
    summary: Node disruption policies replace the reboot with each of their actions.
    since: "4.18" # for policies on folders
    requires: mco
    platforms: [gcp]
    install: {config: *small, bootstrap: *drains, cluster: *drains}
    steps:
      - *installed
      - patch:
          object: MachineConfiguration/cluster
          merge:
            spec:
              nodeDisruptionPolicy:
                files:
                  - {path: /etc/quiet, actions: [type: None]}
                  - {path: /etc/site, actions: [{type: Reload, reload: {serviceName: crio.service}}]}
                  - {path: /etc/site/drained, actions: [type: Drain, {type: Restart, restart: {serviceName: crio.service}}]}
                  - {path: *policy, actions: [type: Reboot]}
                units: [{name: on.service, actions: [type: DaemonReload, {type: Restart, restart: {serviceName: on.service}}]}]
                sshkey: {actions: [{type: Restart, restart: {serviceName: kubelet.service}}]}
      - apply: [{<<: *byDigest, spec: {imageDigestMirrors: [{source: apps.example.com/a, mirrors: [by-digest.example.com/a]}]}}]
      - expect:
          - nodes: {unit: {name: crio.service, reloads: 1}}
          - never: {nodes: {cordoned: true}} # a new mirror is safe for running pods
      - apply:
          - <<: *masterSite
            spec: {config: {ignition: {version: 3.2.0}, storage: {files: [{path: /etc/site/drained, contents: *lab}]}}}
          - <<: *workerSite
            spec:
              config:
                ignition: {version: 3.2.0}
                passwd: {users: [{name: core, sshAuthorizedKeys: [ssh-ed25519 SITE]}]}
                storage: {files: [{path: /etc/quiet, contents: *lab}, {path: /etc/site/reloaded, contents: *lab}]}
                systemd: {units: [{name: on.service, enabled: true, contents: *unit}]}
      - expect:
          - healthy
          - nodes: {reboots: 0}
          - nodes: {pool: master, unit: {name: crio.service, reloads: 1, restarts: 1}}
          - once: {nodes: {pool: master, cordoned: true}}
          - nodes: {pool: worker, unit: {name: crio.service, reloads: 2, restarts: 0}}
          - nodes: {pool: worker, unit: {name: on.service, state: enabled, restarts: 1}, log: systemctl daemon-reload}
          - nodes: {pool: worker, unit: {name: kubelet.service, restarts: 1}}
          - never: {nodes: {pool: worker, cordoned: true}}
      # The user's policy for this file replaces the built-in reload.
      - apply:
          - <<: *machineConfig
            metadata: {name: 99-master-policy, labels: *master}
            spec: {config: {ignition: {version: 3.2.0}, storage: {files: [{path: *policy, contents: {source: "data:,%7B%7D"}}]}}}
    expect: [healthy, nodes: {pool: master, reboots: 1}]

  signatures:
    summary: Image policies with each root of trust and each identity, for the cluster and for a namespace, in a cloud cluster that hosts its own DNS.
    since: "4.20"
    requires: mco
    platforms: [aws]
    install:
      config: {<<: *small, featureSet: TechPreviewNoUpgrade}
      bootstrap: &ownDNS
        patch:
          - object: Infrastructure/cluster
            merge:
              status:
                platformStatus:
                  aws:
                    cloudLoadBalancerConfig:
                      dnsType: ClusterHosted
                      clusterHosted: {apiIntLoadBalancerIPs: [10.0.0.4], apiLoadBalancerIPs: [10.0.0.5], ingressLoadBalancerIPs: [10.0.0.7]}
      cluster: *ownDNS
      manifests:
        - &byKey
          apiVersion: config.openshift.io/v1
          kind: ClusterImagePolicy
          metadata: {name: key}
          spec:
            scopes: [key.example.com/a]
            policy: &key
              rootOfTrust:
                policyType: PublicKey
                publicKey:
                  keyData: LS0tLS1CRUdJTiBQVUJMSUMgS0VZLS0tLS0KTUZrd0V3WUhLb1pJemowQ0FRWUlLb1pJemowREFRY0RRZ0FFQXRGZ2UyOStveW9sUWYzQStjN3c3ZEVsTCs3ZwpFN25YTWYzNlUra29VOGxzKzlFSURuVVdTOFlLU1NBSlZpMW01RmJEZ3ZOOXk2RE5QcEZTdVZoOTlnPT0KLS0tLS1FTkQgUFVCTElDIEtFWS0tLS0tCg==
                  rekorKeyData: &rekor LS0tLS1CRUdJTiBQVUJMSUMgS0VZLS0tLS0KTUNvd0JRWURLMlZ3QXlFQUd3Kzk1VThKYWtUL2s5ZVh1MGN1VVZCM243ZUZ3WlJTV2JiMXpPS1dsbU09Ci0tLS0tRU5EIFBVQkxJQyBLRVktLS0tLQo=
              signedIdentity: {matchPolicy: ExactRepository, exactRepository: {repository: exact.example.com/a}}
        - <<: *byKey
          metadata: {name: fulcio}
          spec:
            scopes: [fulcio.example.com/a]
            policy: &fulcio
              rootOfTrust:
                policyType: FulcioCAWithRekor
                fulcioCAWithRekor:
                  fulcioCAData: &root LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSHBNSUdjb0FNQ0FRSUNBUUV3QlFZREsyVndNQk14RVRBUEJnTlZCQU1NQ0hCeWIzaDVMV05oTUNBWERUSTIKTVRJeU5qQTRORFF3TlZvWUR6SXdOVEV3T0RFM01EZzBOREExV2pBVE1SRXdEd1lEVlFRRERBaHdjbTk0ZVMxagpZVEFxTUFVR0F5dGxjQU1oQUlhcjFIUUhKZ3R0TWNCdS8xOUhtU0Z1Qm5NemRnSkI5eUppNEFYWC81L0hveE13CkVUQVBCZ05WSFJNQkFmOEVCVEFEQVFIL01BVUdBeXRsY0FOQkFKeEpDT0p3c2R3SkZycW9zK2VnN2laays5c0EKYzQ1amVrdFZKSFhBNDQ0NG5ta2ZJR3JocmZZcmI5RmNjRTJlTmh1enhHOWdMc0ZId0ZUVXFodmlZZ3M9Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
                  rekorKeyData: *rekor
                  fulcioSubject: {oidcIssuer: "https://issuer.example.com", signedEmail: fulcio@example.com}
              signedIdentity: {matchPolicy: RemapIdentity, remapIdentity: {prefix: from.example.com, signedPrefix: to.example.com}}
        - <<: *byKey
          metadata: {name: pki}
          spec:
            scopes: [pki.example.com/a]
            policy: &pki
              rootOfTrust:
                policyType: PKI
                pki:
                  caRootsData: *root
                  caIntermediatesData: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSG5NSUdhb0FNQ0FRSUNBUUl3QlFZREsyVndNQkl4RURBT0JnTlZCQU1NQjI1bGVIUXRZMkV3SUJjTk1qWXgKTWpNeE1Ea3lOREl3V2hnUE1qQTFNVEE0TWpJd09USTBNakJhTUJJeEVEQU9CZ05WQkFNTUIyNWxlSFF0WTJFdwpLakFGQmdNclpYQURJUUFiRDczbFR3bHFSUCtUMTVlN1J5NVJVSGVmdDRYQmxGSlp0dlhNNHBhV1k2TVRNQkV3CkR3WURWUjBUQVFIL0JBVXdBd0VCL3pBRkJnTXJaWEFEUVFCUExNWis2ZmlVWEM5clZrcmZ5YUxLVTAxaldyVGMKeTVKdXhieFpDaHVkUExWL0NUdTEyamN3c1BGTFRxWklQVFk2WWtoSHJhaUV4OU1CUmhZc3RjUUMKLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
                  pkiCertificateSubject: {email: pki@example.com, hostname: signer.example.com}
              signedIdentity: {matchPolicy: MatchRepository}
        - {<<: *byKey, kind: ImagePolicy, metadata: {name: team, namespace: default}, spec: {scopes: [team.example.com/a], policy: *key}}
    steps:
      - *installed
      - &signed
        expect:
          - nodes: {file: {path: *policy, matches: 'key\.example\.com/.\W+type\W+sigstoreSigned\W+keyData\W+\w+TUZrd0V3WU\S+\W+rekorPublicKeyData\W+\w+TUNvd0JRWU'}}
          - nodes: {file: {path: *policy, matches: 'exactRepository\W+dockerRepository\W+exact\.example\.com/a'}}
          - nodes: {file: {path: *policy, matches: 'caData\W+\w+1JSHBNSUdj\S+\W+oidcIssuer\W+https://issuer\.example\.com\W+subjectEmail\W+fulcio@example\.com\W+rekorPublicKeyData\W+\w+TUNvd0JRWU'}}
          - nodes: {file: {path: *policy, matches: 'remapIdentity\W+prefix\W+from\.example\.com\W+signedPrefix\W+to\.example\.com'}}
          - nodes: {file: {path: *policy, matches: 'caRootsData\W+\w+1JSHBNSUdj\S+\W+caIntermediatesData\W+\w+1JSG5NSUdh'}}
          - nodes: {file: {path: *policy, matches: 'subjectEmail\W+pki@example\.com\W+subjectHostname\W+signer\.example\.com\W+signedIdentity\W+type\W+matchRepository'}}
      - expect:
          - nodes: {file: {path: &attachments /etc/containers/registries.d/sigstore-registries.yaml, matches: 'key\.example\.com/a(?s:.*)team\.example\.com/a'}}
          - nodes: {file: {path: /etc/crio/policies/default.json, matches: 'key\.example\.com/a(?s:.*)team\.example\.com/a\W+type\W+sigstoreSigned'}}
          - nodes: {unit: {name: aws-update-dns.service, state: enabled}}
          - nodes: {file: {path: *kubelet, matches: 'AutomatedEtcdBackup\W+true'}} # from the feature set
          - nodes: {file: {path: &corefile /etc/kubernetes/static-pod-resources/coredns/Corefile.tmpl, matches: '10\.0\.0\.7(?s:.*)10\.0\.0\.5(?s:.*)10\.0\.0\.4'}}
      - {delete: ClusterImagePolicy/key, wait: 0s}
      - {delete: ClusterImagePolicy/fulcio, wait: 0s}
      - {delete: ClusterImagePolicy/pki, wait: 0s}
      - {delete: ImagePolicy/default/team, wait: 0s}
      - apply:
          - {<<: *byKey, metadata: {name: next-key}, spec: {scopes: [key.example.com/b], policy: *key}}
          - {<<: *byKey, metadata: {name: next-fulcio}, spec: {scopes: [fulcio.example.com/b], policy: *fulcio}}
          - {<<: *byKey, metadata: {name: next-pki}, spec: {scopes: [pki.example.com/b], policy: *pki}}
          - {<<: *byKey, kind: ImagePolicy, metadata: {name: team, namespace: kube-public}, spec: {scopes: [team.example.com/b], policy: *key}}
      - *signed
      - expect: [nodes: {reboots: 0}]
      - patch:
          object: Infrastructure/cluster
          merge:
            status:
              platformStatus:
                aws:
                  cloudLoadBalancerConfig:
                    clusterHosted: {apiIntLoadBalancerIPs: [10.0.0.14], apiLoadBalancerIPs: [10.0.0.15], ingressLoadBalancerIPs: [10.0.0.17]}
    expect:
      - healthy
      - nodes: {file: {path: *policy, lacks: (key|fulcio|pki)\.example\.com/a}}
      - nodes: {file: {path: *attachments, matches: 'key\.example\.com/b(?s:.*)team\.example\.com/b', lacks: example\.com/a}}
      - nodes: {file: {path: /etc/crio/policies/default.json, absent: true}}
      - nodes: {file: {path: /etc/crio/policies/kube-public.json, matches: 'team\.example\.com/b\W+type\W+sigstoreSigned'}}
      - nodes: {file: {path: *corefile, matches: '10\.0\.0\.17(?s:.*)10\.0\.0\.15(?s:.*)10\.0\.0\.14'}}

  newest:
    summary: Additional stores, OS image streams, external DNS records and a credential provider. A plain file replaces a compressed one.
    since: "5.0" # for OS image streams, which the bootstrap of 4.22 reads from a manifest that mcosim does not give it
    release: "5.0"
    requires: mco
    platform: baremetal
    platforms: [baremetal]
    install:
      config:
        <<: *small
        featureSet: TechPreviewNoUpgrade
        platform: {baremetal: {loadBalancer: {type: UserManaged}}}
      bootstrap: &externalDNS {patch: [{object: Infrastructure/cluster, merge: {status: {platformStatus: {baremetal: {dnsRecordsType: External}}}}}]}
      cluster: *externalDNS
      manifests:
        - <<: *runtimeConfig
          spec:
            machineConfigPoolSelector: *masters
            containerRuntimeConfig: &stores
              additionalLayerStores: [path: /var/layers]
              additionalImageStores: [path: /var/images]
              additionalArtifactStores: [path: /var/artifacts]
        - <<: *infra
          spec:
            machineConfigSelector: {matchLabels: *worker}
            nodeSelector: {matchLabels: {node-role.kubernetes.io/infra: ""}}
            osImageStream: {name: rhel-9}
        - <<: *workerSite
          spec: {config: {ignition: {version: 3.5.0}, storage: {files: [{path: *zipped, contents: {compression: gzip, source: "data:;base64,H4sIAAAAAAAAA6vKLChITeECAKwAOscHAAAA"}}]}}}
        - <<: *machineConfig
          metadata: {name: 51-worker-plain, labels: *worker}
          spec: {config: {ignition: {version: 3.5.0}, storage: {files: [{path: *zipped, contents: *lab}]}}}
    steps:
      - *installed
      - expect:
          - nodes: {pool: master, file: &hasStores {path: *storage, matches: '(?i)additionalimagestores\W+var/images(?s:.*)additionallayerstores\W+var/layers:ref'}}
          - nodes: {pool: master, file: &hasArtifacts {path: /etc/crio/crio.conf.d/01-ctrcfg-additionalArtifactStores, matches: /var/artifacts}}
          - nodes: {pool: worker, file: {path: *zipped, matches: ^lab$}}
          - nodes: {file: {path: *corefile, lacks: '\[\.\]apps'}}
          - object: {name: *infraConfig, field: .spec.osImageURL, matches: rhel-coreos@}
      - {patch: {object: MachineConfigPool/infra, merge: {spec: {osImageStream: {name: rhel-10}}}}, wait: 0s}
      - {patch: {object: Infrastructure/cluster, merge: {status: {platformStatus: {baremetal: {dnsRecordsType: Internal}}}}}, wait: 0s}
      - apply:
          - {<<: *runtimeConfig, metadata: {name: workers}, spec: {machineConfigPoolSelector: *workers, containerRuntimeConfig: *stores}}
          - {apiVersion: config.openshift.io/v1, kind: CRIOCredentialProviderConfig, metadata: {name: cluster}, spec: {matchImages: [private.example.com]}}
    expect:
      - healthy
      - nodes: {file: *hasStores}
      - nodes: {file: *hasArtifacts}
      - nodes: {file: {path: *corefile, matches: '\[\.\]apps'}}
      - nodes: {file: {path: /etc/kubernetes/credential-providers/generic-credential-provider.yaml, matches: private\.example\.com}}
      - object: {name: *infraConfig, field: .spec.osImageURL, matches: rhel-coreos-10@}
