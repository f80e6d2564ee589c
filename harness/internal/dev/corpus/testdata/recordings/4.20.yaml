# Written by `make record`. Do not edit.
day0-master-pool-manifest/bug:
  build: the real controller of 4.20-afed0993 at afed09939
  confirms: true
  drift:
    master:
    - kernelArguments
  inputs: 0831b28e
  nodes:
    master:
    - Degraded, behind its pool; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1
      cgroup_no_v1="all" psi=0 systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Degraded, behind its pool; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1
      cgroup_no_v1="all" psi=0 systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Degraded, behind its pool; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1
      cgroup_no_v1="all" psi=0 systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    worker:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
  pools:
    master: Updating, NodeDegraded
    worker: Updated
day0-multi-document-file/bug:
  build: the real controller of 4.20-afed0993 at afed09939
  drift:
    master:
    - /etc/chrony.conf
  inputs: e342d6c3
  nodes:
    master:
    - Degraded, behind its pool; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1
      cgroup_no_v1="all" psi=0]
    - Degraded, behind its pool; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1
      cgroup_no_v1="all" psi=0]
    - Degraded, behind its pool; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1
      cgroup_no_v1="all" psi=0]
    worker:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
  pools:
    master: Updating, NodeDegraded
    worker: Updated
day0-multi-document-file/masters-first:
  build: the real controller of 4.20-afed0993 at afed09939
  drift:
    worker:
    - /etc/chrony.conf
  inputs: 6e9185b5
  nodes:
    master:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    worker:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
  pools:
    master: Updated
    worker: Updated
day0-multi-document-file/workaround:
  build: the real controller of 4.20-afed0993 at afed09939
  inputs: d8b5940b
  nodes:
    master:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    worker:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
  pools:
    master: Updated
    worker: Updated
featuregate-day0/gate:
  build: the real controller of 4.20-afed0993 at afed09939
  inputs: 32f7c898
  nodes:
    master:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    worker:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
  pools:
    master: Updated
    worker: Updated
installer-ca-skew/gate:
  build: the real controller of 4.20-afed0993 at afed09939
  inputs: 27acd7fb
  nodes:
    master:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    worker:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
  pools:
    master: Updated
    worker: Updated
operand-image-from-two-sources/gate:
  build: the real controller of 4.20-afed0993 at afed09939
  inputs: f18919aa
  nodes:
    master:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    worker:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
  pools:
    master: Updated
    worker: Updated
tls-profile-not-propagated/fixed-at-install:
  build: the real controller of 4.20-afed0993 at afed09939
  inputs: 7e538cbf
  nodes:
    master:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    worker:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
  pools:
    master: Updated
    worker: Updated
vsphere-upi-nil-platform-status/gate:
  build: the real controller of 4.20-afed0993 at afed09939
  inputs: 90df0b28
  nodes:
    master:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    worker:
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
    - Done; reboots 0; arguments [systemd.unified_cgroup_hierarchy=1 cgroup_no_v1="all"
      psi=0]
  pools:
    master: Updated
    worker: Updated
