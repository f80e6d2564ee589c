apiVersion: mcosim/v1
kind: Scenario
name: cloud-conf-raw-versus-generated
summary: An install fails wherever the config operator adds to the user's cloud config.
mechanism: One side does not read an input
components: [operator]
cause: The cluster reads the config operator's copy, and bootstrap the user's original.
fix: From 4.6 the bootstrap host has that copy too, and the operator reads its key cloud.conf.
sources:
  - https://bugzilla.redhat.com/show_bug.cgi?id=1864677
  - https://github.com/openshift/machine-config-operator/pull/1973

release: "4.6"
platform: azure
platforms: [azure]
install:
  config: {platform: {azure: {cloudName: AzureUSGovernmentCloud}}}
  files:
    # The model has no such part of the config operator, so this is what it would write: the original and the cloud's name.
    manifests/cloud-provider-config-generated.yaml:
      - apiVersion: v1
        kind: ConfigMap
        metadata: {name: kube-cloud-config, namespace: openshift-config-managed}
        data:
          cloud.conf: |
            {
              "cloud": "AzureUSGovernmentCloud",
              "resourceGroup": "demo-x7k2p-rg",
              "location": "centralus"
            }

variants:
  bug:
    summary: The fix names no failure, so this one is inferred.
    values: {inputs: {generatedCloudConfig: cluster}}
    expect:
      - nodes: {pool: master, count: 3, state: Degraded, reason: '"rendered-master-[0-9a-f]{32}" not found'}
      - drift: {path: /etc/kubernetes/cloud.conf, diff: '\+.*AzureUSGovernmentCloud'}

  fixed:
    expect: [healthy]

  gate:
    summary: A real operator always gets a copy that has only the key cloud.conf, on both sides.
    release: "4.20"
    install:
      config: {controlPlane: {name: master, replicas: 1}, compute: [{name: worker, replicas: 0}]}
      files: {}
    expect: [healthy, nodes: {reboots: 0, file: {path: /etc/kubernetes/cloud.conf, matches: resourceGroup}}]
