# Written by `make record`. Do not edit.
ca-bundle-switch-race/fixed:
  build: the real controller of 4.6-348938f0 at 348938f0c
  inputs: "56687e01"
  nodes:
    master:
    - Done; reboots 1; arguments []
    - Done; reboots 1; arguments []
    - Done; reboots 1; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updated
day0-ctrcfg-ignored/bug:
  build: the real controller, daemon of 4.6-348938f0 at 348938f0c
  confirms: true
  drift:
    master:
    - /etc/crio/crio.conf.d/01-ctrcfg-pidsLimit
  inputs: ba94840e
  nodes:
    master:
    - Degraded, behind its pool; reboots 0; arguments []
    - Degraded, behind its pool; reboots 0; arguments []
    - Degraded, behind its pool; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updating, NodeDegraded
    worker: Updated
day0-icsp-ignored/fixed:
  build: the real controller of 4.6-348938f0 at 348938f0c
  inputs: c5fcc230
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updated
day0-image-config-ignored/bug:
  build: the real controller of 4.6-348938f0 at 348938f0c
  inputs: 4bda1c0c
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updated
day0-image-config-ignored/fixed:
  build: the real controller, daemon of 4.6-348938f0 at 348938f0c
  inputs: 4bda1c0c
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updated
day0-kubeletconfig-ignored/bug:
  build: the real controller, daemon of 4.6-348938f0 at 348938f0c
  confirms: true
  drift:
    master:
    - /etc/kubernetes/kubelet.conf
  inputs: "12170319"
  nodes:
    master:
    - Degraded, behind its pool; reboots 0; arguments []
    - Degraded, behind its pool; reboots 0; arguments []
    - Degraded, behind its pool; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updating, NodeDegraded
    worker: Updated
day0-kubeletconfig-ignored/repair-create-config:
  build: the real controller, daemon of 4.6-348938f0 at 348938f0c
  inputs: 0b5c5b02
  nodes:
    master:
    - Done, once Degraded; reboots 1; arguments []
    - Done, once Degraded; reboots 1; arguments []
    - Done, once Degraded; reboots 1; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updated
day0-kubeletconfig-ignored/repair-repoint:
  build: the real controller, daemon of 4.6-348938f0 at 348938f0c
  drift:
    master:
    - /etc/kubernetes/kubelet.conf
  inputs: e1a8f351
  nodes:
    master:
    - Degraded; reboots 0; arguments []
    - Degraded; reboots 0; arguments []
    - Degraded; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updating, NodeDegraded
    worker: Updated
day0-kubeletconfig-ignored/repair-repoint-forced:
  build: the real controller, daemon of 4.6-348938f0 at 348938f0c
  drift:
    master:
    - /etc/kubernetes/kubelet.conf
  inputs: "34710489"
  nodes:
    master:
    - Degraded; reboots 0; arguments []
    - Degraded; reboots 0; arguments []
    - Degraded; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updating, NodeDegraded
    worker: Updated
day0-kubeletconfig-ignored/workers:
  build: the real controller of 4.6-348938f0 at 348938f0c
  drift:
    worker:
    - /etc/kubernetes/kubelet.conf
  inputs: 72b80d90
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updated
featuregate-day0/bug:
  build: the real controller, daemon of 4.6-348938f0 at 348938f0c
  confirms: true
  drift:
    master:
    - /etc/kubernetes/kubelet.conf
    worker:
    - /etc/kubernetes/kubelet.conf
  inputs: 3f733430
  nodes:
    master:
    - Degraded, behind its pool; reboots 0; arguments []
    - Degraded, behind its pool; reboots 0; arguments []
    - Degraded, behind its pool; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updating, NodeDegraded
    worker: Updated
featuregate-day0/dual-stack-workaround:
  build: the real controller, daemon of 4.6-348938f0 at 348938f0c
  inputs: cb4d9578
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updated
featuregate-day0/tech-preview:
  build: the real controller, daemon of 4.6-348938f0 at 348938f0c
  inputs: "07142596"
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updated
first-boot-os-seen-as-drift/bug:
  build: the real controller of 4.6-348938f0 at 348938f0c
  inputs: 51fc2fda
  nodes:
    master:
    - Degraded; reboots 0; arguments []
    - Degraded; reboots 0; arguments []
    - Degraded; reboots 0; arguments []
    worker:
    - Degraded; reboots 0; arguments []
    - Degraded; reboots 0; arguments []
    - Degraded; reboots 0; arguments []
  pools:
    master: Updating, NodeDegraded
    worker: Updating, NodeDegraded
first-boot-os-seen-as-drift/fixed:
  build: the real controller of 4.6-348938f0 at 348938f0c
  inputs: 5d26bc10
  nodes:
    master:
    - Done; reboots 1; arguments []
    - Done; reboots 1; arguments []
    - Done; reboots 1; arguments []
    worker:
    - Done; reboots 1; arguments []
    - Done; reboots 1; arguments []
    - Done; reboots 1; arguments []
  pools:
    master: Updated
    worker: Updated
installer-ca-skew/bug:
  build: the real controller of 4.6-348938f0 at 348938f0c
  drift:
    master:
    - /etc/kubernetes/ca.crt
    - /etc/kubernetes/kubelet-ca.crt
    - /etc/kubernetes/static-pod-resources/etcd-member/root-ca.crt
    worker:
    - /etc/kubernetes/ca.crt
    - /etc/kubernetes/kubelet-ca.crt
  inputs: 6c6f9924
  nodes:
    master:
    - Degraded, behind its pool; reboots 0; arguments []
    - Degraded, behind its pool; reboots 0; arguments []
    - Degraded, behind its pool; reboots 0; arguments []
    worker:
    - Degraded, behind its pool; reboots 0; arguments []
    - Degraded, behind its pool; reboots 0; arguments []
    - Degraded, behind its pool; reboots 0; arguments []
  pools:
    master: Updating, NodeDegraded
    worker: Updating, NodeDegraded
installer-ca-skew/fixed:
  build: the real controller of 4.6-348938f0 at 348938f0c
  inputs: 303652ae
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updated
kargs-quoted-value-undeletable/bug:
  build: the real controller, daemon of 4.6-348938f0 at 348938f0c
  inputs: a8a8c254
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Degraded, behind its pool, cordoned; reboots 1; arguments [baz=test bar="hello
      world"]
    - Done, behind its pool; reboots 1; arguments [baz=test bar="hello world"]
    - Done, behind its pool; reboots 1; arguments [baz=test bar="hello world"]
  pools:
    master: Updated
    worker: Updating, NodeDegraded
kargs-tuning-file-skipped/bug:
  build: the real controller of 4.6-348938f0 at 348938f0c
  inputs: ef36a724
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done, unlike its config; reboots 0; arguments []
    - Done, unlike its config; reboots 0; arguments []
    - Done, unlike its config; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updated
kargs-tuning-file-skipped/fixed:
  build: the real controller of 4.6-348938f0 at 348938f0c
  inputs: 6e029355
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updated
noproxy-metadata-on-baremetal/bug:
  build: the real controller of 4.6-348938f0 at 348938f0c
  inputs: 82078eb2
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updated
noproxy-metadata-on-baremetal/fixed:
  build: the real controller of 4.6-348938f0 at 348938f0c
  inputs: 82078eb2
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updated
noproxy-metadata-on-baremetal/other-platforms:
  build: the real controller of 4.6-348938f0 at 348938f0c
  inputs: 51a41251
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updated
noproxy-metadata-on-baremetal/workaround:
  build: the real controller of 4.6-348938f0 at 348938f0c
  inputs: f6cc58c2
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updated
pool-uid-flips-merge-order/bug:
  build: the real controller of 4.6-348938f0 at 348938f0c
  inputs: 9e1e828d
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updated
pool-uid-flips-merge-order/fixed:
  build: the real controller of 4.6-348938f0 at 348938f0c
  inputs: 9e1e828d
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updated
pool-uid-flips-merge-order/sorts-last:
  build: the real controller of 4.6-348938f0 at 348938f0c
  inputs: 2348516a
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updated
proxy-noproxy-skew/bug:
  build: the real controller of 4.6-348938f0 at 348938f0c
  drift:
    master:
    - /etc/NetworkManager/dispatcher.d/30-resolv-prepender
    - crio.service
    - kubelet.service
    - machine-config-daemon-firstboot.service
    - machine-config-daemon-pull.service
    - nodeip-configuration.service
    - pivot.service
    worker:
    - /etc/NetworkManager/dispatcher.d/30-resolv-prepender
    - crio.service
    - kubelet.service
    - machine-config-daemon-firstboot.service
    - machine-config-daemon-pull.service
    - nodeip-configuration.service
    - pivot.service
  inputs: f6fef105
  nodes:
    master:
    - Degraded, behind its pool; reboots 0; arguments []
    - Degraded, behind its pool; reboots 0; arguments []
    - Degraded, behind its pool; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updating, NodeDegraded
    worker: Updated
proxy-noproxy-skew/fixed:
  build: the real controller of 4.6-348938f0 at 348938f0c
  inputs: eac2122e
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updated
proxy-noproxy-skew/stage-0:
  build: the real controller of 4.6-348938f0 at 348938f0c
  inputs: 5796d4c8
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updated
proxy-noproxy-skew/stage-2:
  build: the real controller of 4.6-348938f0 at 348938f0c
  inputs: db946bfc
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updated
proxy-noproxy-skew/stage-3:
  build: the real controller of 4.6-348938f0 at 348938f0c
  drift:
    master:
    - /etc/NetworkManager/dispatcher.d/30-resolv-prepender
    - crio.service
    - kubelet.service
    - machine-config-daemon-firstboot.service
    - machine-config-daemon-pull.service
    - nodeip-configuration.service
    - pivot.service
    worker:
    - /etc/NetworkManager/dispatcher.d/30-resolv-prepender
    - crio.service
    - kubelet.service
    - machine-config-daemon-firstboot.service
    - machine-config-daemon-pull.service
    - nodeip-configuration.service
    - pivot.service
  inputs: caaf9165
  nodes:
    master:
    - Degraded, behind its pool; reboots 0; arguments []
    - Degraded, behind its pool; reboots 0; arguments []
    - Degraded, behind its pool; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updating, NodeDegraded
    worker: Updated
proxy-noproxy-skew/stage-4:
  build: the real controller of 4.6-348938f0 at 348938f0c
  inputs: e114e5f2
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updated
proxy-noproxy-skew/trusted-ca:
  build: the real controller of 4.6-348938f0 at 348938f0c
  drift:
    master:
    - /etc/NetworkManager/dispatcher.d/30-resolv-prepender
    - crio.service
    - kubelet.service
    - machine-config-daemon-firstboot.service
    - machine-config-daemon-pull.service
    - nodeip-configuration.service
    - pivot.service
    worker:
    - /etc/NetworkManager/dispatcher.d/30-resolv-prepender
    - crio.service
    - kubelet.service
    - machine-config-daemon-firstboot.service
    - machine-config-daemon-pull.service
    - nodeip-configuration.service
    - pivot.service
  inputs: 0fd2b927
  nodes:
    master:
    - Degraded, behind its pool; reboots 0; arguments []
    - Degraded, behind its pool; reboots 0; arguments []
    - Degraded, behind its pool; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updating, NodeDegraded
    worker: Updated
proxy-noproxy-skew/user-entries:
  build: the real controller of 4.6-348938f0 at 348938f0c
  drift:
    master:
    - /etc/NetworkManager/dispatcher.d/30-resolv-prepender
    - crio.service
    - kubelet.service
    - machine-config-daemon-firstboot.service
    - machine-config-daemon-pull.service
    - nodeip-configuration.service
    - pivot.service
    worker:
    - /etc/NetworkManager/dispatcher.d/30-resolv-prepender
    - crio.service
    - kubelet.service
    - machine-config-daemon-firstboot.service
    - machine-config-daemon-pull.service
    - nodeip-configuration.service
    - pivot.service
  inputs: 1cff533a
  nodes:
    master:
    - Degraded, behind its pool; reboots 0; arguments []
    - Degraded, behind its pool; reboots 0; arguments []
    - Degraded, behind its pool; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updating, NodeDegraded
    worker: Updated
proxy-noproxy-skew/workaround:
  build: the real controller of 4.6-348938f0 at 348938f0c
  inputs: 459762b4
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updated
scale-up-gets-broken-old-config/bug:
  build: the real controller, daemon of 4.6-348938f0 at 348938f0c
  inputs: 0ec1528f
  nodes:
    master:
    - Done; reboots 1; arguments []
    - Done; reboots 1; arguments []
    - Done; reboots 1; arguments []
    worker:
    - Done, behind its pool; reboots 0; arguments []
    - Done; reboots 1; arguments []
    - Done; reboots 1; arguments []
    - Working, behind its pool, cordoned; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updating
trust-bundle-update-dropped/at-install:
  build: the real controller of 4.6-348938f0 at 348938f0c
  inputs: fc3496a8
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updated
worker-served-by-bootstrap/bug:
  build: the real controller of 4.6-348938f0 at 348938f0c
  drift:
    worker:
    - /etc/kubernetes/kubelet.conf
  inputs: 3232b198
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Degraded, behind its pool; reboots 0; arguments []
    - Degraded, behind its pool; reboots 0; arguments []
    - Degraded, behind its pool; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updating, NodeDegraded
worker-served-by-bootstrap/fixed:
  build: the real controller of 4.6-348938f0 at 348938f0c
  drift:
    worker:
    - /etc/kubernetes/kubelet.conf
  inputs: 39f0554b
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updated
worker-served-by-bootstrap/gate:
  build: the real controller of 4.6-348938f0 at 348938f0c
  drift:
    worker:
    - kernelArguments
  inputs: d2fcc2da
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments [nosmt]
    - Done; reboots 0; arguments [nosmt]
    - Done; reboots 0; arguments [nosmt]
  pools:
    master: Updated
    worker: Updated
worker-served-by-bootstrap/late-workers:
  build: the real controller of 4.6-348938f0 at 348938f0c
  drift:
    worker:
    - /etc/kubernetes/kubelet.conf
  inputs: 24d13d8f
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updated
