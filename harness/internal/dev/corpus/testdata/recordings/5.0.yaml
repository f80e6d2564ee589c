# Written by `make record`. Do not edit.
day0-image-policies-one-scope/bug:
  build: the real controller, daemon of main-7ff337a4 at 7ff337a4f
  confirms: true
  drift:
    master:
    - /etc/containers/policy.json
    worker:
    - /etc/containers/policy.json
  inputs: bbdac06d
  nodes:
    master:
    - Degraded, behind its pool; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1
      cgroup_no_v1="all"]
    - Degraded, behind its pool; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1
      cgroup_no_v1="all"]
    - Degraded, behind its pool; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1
      cgroup_no_v1="all"]
    worker:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
  pools:
    master: Updating, NodeDegraded
    worker: Updated
day0-image-policies-one-scope/files-in-name-order:
  build: the real controller, daemon of main-7ff337a4 at 7ff337a4f
  inputs: bf008916
  nodes:
    master:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    worker:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
  pools:
    master: Updated
    worker: Updated
day0-image-policies-one-scope/in-a-namespace:
  build: the real controller of main-7ff337a4 at 7ff337a4f
  drift:
    master:
    - /etc/crio/policies/apps.json
    worker:
    - /etc/crio/policies/apps.json
  inputs: 9a8f492b
  nodes:
    master:
    - Degraded, behind its pool; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1
      cgroup_no_v1="all"]
    - Degraded, behind its pool; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1
      cgroup_no_v1="all"]
    - Degraded, behind its pool; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1
      cgroup_no_v1="all"]
    worker:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
  pools:
    master: Updating, NodeDegraded
    worker: Updated
day0-image-policies-one-scope/overruled:
  build: the real controller of main-7ff337a4 at 7ff337a4f
  inputs: 7197b1fa
  nodes:
    master:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    worker:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
  pools:
    master: Updated
    worker: Updated
day0-master-pool-manifest/fixed:
  build: the real controller, daemon of main-7ff337a4 at 7ff337a4f
  inputs: 0831b28e
  nodes:
    master:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    worker:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
  pools:
    master: Updated
    worker: Updated
featuregate-day0/gate:
  build: the real controller, daemon of main-7ff337a4 at 7ff337a4f
  inputs: 32f7c898
  nodes:
    master:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    worker:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
  pools:
    master: Updated
    worker: Updated
