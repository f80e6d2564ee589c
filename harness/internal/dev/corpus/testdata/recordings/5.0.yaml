# Written by `make record`. Do not edit.
cloud-conf-raw-versus-generated/gate:
  build: the real operator, controller, server, daemon of 7ff337a4 at 7ff337a4f
  inputs: "56240856"
  nodes:
    master:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
  pools:
    master: Updated
    worker: Updated
core-user-removal-ignored/fixed:
  build: the real operator, controller, server, daemon of 7ff337a4 at 7ff337a4f
  inputs: f9649d06
  nodes:
    master:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    worker:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
  pools:
    master: Updated
    worker: Updated
current-annotation-removed/fixed:
  build: the real operator, controller, server, daemon of 7ff337a4 at 7ff337a4f
  inputs: f90a049d
  nodes:
    master:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    worker:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
  pools:
    master: Updated
    worker: Updated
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
day0-kubeletconfig-ignored/fixed:
  build: the real operator, controller, server, daemon of 7ff337a4 at 7ff337a4f
  inputs: "12170319"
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
first-config-loses-its-name/fixed:
  build: the real operator, controller, server, daemon of 7ff337a4 at 7ff337a4f
  inputs: 69496ed0
  nodes:
    master:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    worker:
    - Done; reboots 1; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
  pools:
    master: Updated
    worker: Updated
force-file-leaves-unit-drift/fixed:
  build: the real operator, controller, server, daemon of 7ff337a4 at 7ff337a4f
  inputs: 08e41551
  nodes:
    master:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    worker:
    - Done, once Degraded; reboots 1; arguments [systemd.unified_cgroup_hierarchy=1
      cgroup_no_v1="all"]
  pools:
    master: Updated
    worker: Updated
kargs-removal-lost/bug:
  build: the real operator, controller, server, daemon of 7ff337a4 at 7ff337a4f
  confirms: true
  inputs: fd27b405
  nodes:
    master:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    worker:
    - Done, unlike its config; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1
      cgroup_no_v1="all" nosmt]
  pools:
    master: Updated
    worker: Updated
kargs-set-difference/fixed:
  build: the real operator, controller, server, daemon of 7ff337a4 at 7ff337a4f
  inputs: 33ce7c1d
  nodes:
    master:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    worker:
    - Done; reboots 1; arguments [hugepagesz=1G hugepages=4 hugepagesz=2M hugepages=4
      systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
  pools:
    master: Updated
    worker: Updated
plain-install/fixed:
  build: the real operator, controller, server, daemon of 7ff337a4 at 7ff337a4f
  inputs: 48a6091e
  nodes:
    master:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    worker:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
  pools:
    master: Updated
    worker: Updated
spec2-two-core-users/gate:
  build: the real operator, controller, server, daemon of 7ff337a4 at 7ff337a4f
  inputs: 6a84ff88
  nodes:
    master:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
  pools:
    master: Updated
    worker: Updated
update-done-without-reboot/bug:
  build: the real operator, controller, server, daemon of 7ff337a4 at 7ff337a4f
  confirms: true
  inputs: de98c5c3
  nodes:
    master:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"]
    worker:
    - Done, unlike its config; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1
      cgroup_no_v1="all"]
  pools:
    master: Updated
    worker: Updated
