apiVersion: mcosim/v1
kind: Scenario
name: noproxy-metadata-on-baremetal
summary: A bare-metal install behind a proxy fails over one noProxy entry.
mechanism: Both sides read it and get different values
components: [outside]
cause: The installer adds the metadata address on every platform but none and vSphere, the network operator only on four clouds.
fix: From 4.4 the installer uses the network operator's list of platforms.
sources:
  - https://bugzilla.redhat.com/show_bug.cgi?id=1791993
  - https://github.com/openshift/installer/pull/2939

release: "4.3"
platform: baremetal
install:
  config:
    proxy: {httpProxy: "http://proxy.example.com:3128"}

variants:
  bug:
    platforms: [baremetal]
    expect:
      - nodes: {pool: master, count: 3, state: Degraded, reason: '"rendered-master-[0-9a-f]{32}" not found'}
      - operator: {Degraded: {reason: ^RequiredPoolsFailed$, message: configuration status for pool master is empty}}
      - drift: {diff: '-NO_PROXY: 169\.254\.169\.254', input: Proxy/cluster}

  other-platforms:
    summary: A control. Everywhere else the two rules agree.
    platforms: [aws, azure, gcp, openstack, vsphere, none, nutanix, ibmcloud, powervs, external]
    expect: [healthy]

  workaround:
    summary: Both programs keep the address if the user lists it.
    install: {config: {proxy: {noProxy: 169.254.169.254}}}
    expect: [healthy]

  fixed:
    release: "4.4"
    expect: [healthy]
