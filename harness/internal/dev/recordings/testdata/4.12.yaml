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
    - Done, once Degraded; reboots 0; arguments []
    - Done, once Degraded; reboots 0; arguments []
    - Done, once Degraded; reboots 0; arguments []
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
