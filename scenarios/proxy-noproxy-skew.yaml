apiVersion: mcosim/v1
kind: Scenario
name: proxy-noproxy-skew
summary: The installer and the network operator each compute noProxy, by different rules.
mechanism: Both sides read it and get different values
components: [outside]
cause: Bootstrap renders the installer's noProxy; in the cluster the network operator has overwritten it.
fix: Four pull requests, and later a fifth, brought the two sets of rules together.
sources:
  - https://bugzilla.redhat.com/show_bug.cgi?id=1744532
  - https://github.com/openshift/cluster-network-operator/pull/305
  - https://github.com/openshift/installer/pull/2939

release: "4.2"
platform: vsphere
install:
  config:
    proxy: {httpProxy: "http://proxy.example.com:3128", httpsProxy: "http://proxy.example.com:3128"}

# The rules of stage 1, the first report. Each variant says what it changes in them.
values:
  installer:
    noProxy: {clusterSuffixes: false, machineNetwork: nowhere, metadataAddress: cloudsAndBareMetal, awsNodeDomain: false, externalAPI: true, gcpMetadataNames: false}
  network:
    noProxy: {clusterSuffixes: true, machineNetwork: clouds, metadataAddress: clouds, awsNodeDomain: false, externalAPI: true, gcpMetadataNames: false}

variants:
  bug:
    expect: &stage1
      - nodes: {pool: master, count: 3, state: Degraded, reason: '"rendered-master-[0-9a-f]{32}" not found'}
      - pool: {name: worker, conditions: {Updated: True}}
      - operator:
          Available: {status: "False", message: ^Cluster not available for}
          Progressing: {status: "True", message: ^Cluster is bootstrapping}
          Degraded:
            reason: ^RequiredPoolsFailed$
            message: '^Failed to resync \S+ because: timed out waiting .* configuration status for pool master is empty: pool is degraded'
      - drift: {diff: '\+NO_PROXY: \.svc', input: Proxy/cluster}
      - &clusterAddsMachineNetwork {platforms: &clouds [aws, azure, gcp, openstack], drift: {diff: '\+NO_PROXY: 10\.0\.0\.0/16'}}
      - &installerAddsMetadata {platforms: [baremetal], drift: {diff: '-NO_PROXY: 169\.254\.169\.254'}}

  stage-0:
    summary: Before the network operator added .svc and .cluster.local.
    values: {network: {noProxy: {clusterSuffixes: false}}}
    expect: &cloudsFail
      - *clusterAddsMachineNetwork
      - *installerAddsMetadata
      - {platforms: [vsphere, none, nutanix, ibmcloud, powervs, external], healthy: true}
      - not: {drift: {diff: '\.svc'}}

  stage-2:
    summary: The installer adds them too. Verified on vSphere, then reopened on AWS.
    values: {installer: {noProxy: {clusterSuffixes: true}}}
    expect: *cloudsFail

  stage-3:
    summary: The installer adds the machine network everywhere, the operator only on clouds.
    values:
      installer: {noProxy: &installer3 {clusterSuffixes: true, machineNetwork: everywhere, awsNodeDomain: true}}
      network: {noProxy: {awsNodeDomain: true}}
    expect:
      - {platforms: *clouds, healthy: true}
      - {except: *clouds, drift: {diff: '-NO_PROXY: 10\.0\.0\.0/16'}}

  stage-4:
    summary: So does the operator. Bare metal still differs.
    values:
      installer: {noProxy: *installer3}
      network: &network4 {noProxy: {machineNetwork: everywhere, awsNodeDomain: true}}
    expect:
      - {except: [baremetal], healthy: true}
      - *installerAddsMetadata

  trusted-ca:
    summary: A false lead. The bundle reaches both sides alike.
    install:
      config:
        additionalTrustBundle: |
          -----BEGIN CERTIFICATE-----
          MIHpMIGcoAMCAQICAQEwBQYDK2VwMBMxETAPBgNVBAMMCHByb3h5LWNhMCAXDTI2
          MTIyNjA4NDQwNVoYDzIwNTEwODE3MDg0NDA1WjATMREwDwYDVQQDDAhwcm94eS1j
          YTAqMAUGAytlcAMhAIar1HQHJgttMcBu/19HmSFuBnMzdgJB9yJi4AXX/5/HoxMw
          ETAPBgNVHRMBAf8EBTADAQH/MAUGAytlcANBAJxJCOJwsdwJFrqos+eg7iZk+9sA
          c45jektVJHXA4444nmkfIGrhrfYrb9FccE2eNhuzxG9gLsFHwFTUqhviYgs=
          -----END CERTIFICATE-----
    steps:
      - expect: [not: {drift: {path: /etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt}}]
    expect: *stage1

  user-entries:
    summary: Another false lead. Both programs keep the user's entries.
    install: {config: {proxy: {noProxy: test.no-proxy.example.com}}}
    steps:
      - expect: [not: {drift: {diff: '[-+]NO_PROXY: test\.no-proxy'}}]
    expect: *stage1

  workaround:
    summary: The user lists every entry that only one program adds.
    install: {config: {proxy: {noProxy: ".svc,.cluster.local,10.0.0.0/16,169.254.169.254"}}}
    expect: [healthy]

  fixed:
    summary: Stage 4, and the installer adds the metadata address on the four clouds only.
    values:
      installer: {noProxy: {<<: *installer3, metadataAddress: clouds}}
      network: *network4
    expect: [healthy]
