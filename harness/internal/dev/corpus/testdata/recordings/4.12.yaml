# Written by `make record`. Do not edit.
ca-bundle-switch-race/gate:
  build: the real controller of 4.12-1d4cfffa at 1d4cfffaa
  inputs: 0915d16e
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
day0-ctrcfg-ignored/fixed:
  build: the real controller of 4.12-1d4cfffa at 1d4cfffaa
  inputs: ba94840e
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
day0-kubeletconfig-ignored/fixed:
  build: the real controller of 4.12-1d4cfffa at 1d4cfffaa
  inputs: "12170319"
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
day0-kubeletconfig-ignored/workers:
  build: the real controller of 4.12-1d4cfffa at 1d4cfffaa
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
day0-master-pool-manifest/fixed:
  build: the real controller of 4.12-1d4cfffa at 1d4cfffaa
  inputs: 0831b28e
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
featuregate-day0/fixed:
  build: the real controller of 4.12-1d4cfffa at 1d4cfffaa
  inputs: 3f733430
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
gzip-file-false-drift/bug:
  build: the real controller of 4.12-1d4cfffa at 1d4cfffaa
  inputs: "71413383"
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Degraded, behind its pool, cordoned; reboots 1; arguments []
    - Done, behind its pool; reboots 0; arguments []
    - Done, behind its pool; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updating, NodeDegraded
gzip-file-false-drift/fixed:
  build: the real controller of 4.12-1d4cfffa at 1d4cfffaa
  inputs: f032ecc1
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done; reboots 1; arguments []
    - Done; reboots 1; arguments []
    - Done; reboots 1; arguments []
  pools:
    master: Updated
    worker: Updated
kargs-doubled-at-first-boot/bug:
  build: the real controller of 4.12-1d4cfffa at 1d4cfffaa
  inputs: 8749ae5a
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done, unlike its config; reboots 0; arguments [console=tty0]
    - Done, unlike its config; reboots 0; arguments [console=tty0]
    - Done, unlike its config; reboots 0; arguments [console=tty0]
  pools:
    master: Updated
    worker: Updated
kargs-doubled-at-first-boot/fixed:
  build: the real controller of 4.12-1d4cfffa at 1d4cfffaa
  inputs: 1b4693db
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
kargs-duplicates-dropped/bug:
  build: the real controller of 4.12-1d4cfffa at 1d4cfffaa
  confirms: true
  inputs: e9cdfdb2
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done; reboots 1; arguments [y=0 z=4 y=1]
    - Done; reboots 1; arguments [y=0 z=4 y=1]
    - Done; reboots 1; arguments [y=0 z=4 y=1]
  pools:
    master: Updated
    worker: Updated
unreconcilable-reaches-nodes/bug:
  build: the real controller of 4.12-1d4cfffa at 1d4cfffaa
  confirms: true
  inputs: f9d6886e
  nodes:
    master:
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    - Done; reboots 0; arguments []
    worker:
    - Done, behind its pool; reboots 0; arguments []
    - Done, behind its pool; reboots 0; arguments []
    - Unreconcilable, behind its pool; reboots 0; arguments []
  pools:
    master: Updated
    worker: Updating, NodeDegraded
