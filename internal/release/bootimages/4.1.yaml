os:
  deletesAndAppends: false
  appendsLast: false
  deletesBareKey: false
  deletesIfPresent: false
  understandsQuotes: false
  bootsContainers: false
  sshKeyFragments: false
kernelArgs: [console=tty0, "console=ttyS0,115200n8", rootflags=prjquota, rw, root=LABEL=root]
files:
  /etc/hosts: "127.0.0.1 localhost\n"
  /etc/logrotate.conf: "weekly\n"
  /etc/motd: "Red Hat Enterprise Linux CoreOS\n"
  /etc/os-release: &release "NAME=\"Red Hat Enterprise Linux CoreOS\"\nID=rhcos\nVARIANT_ID=coreos\nVERSION_ID=9.6\n"
  /usr/lib/os-release: *release
  /etc/passwd: |
    core:x:1000:1000::/var/home/core:/bin/bash
    root:x:0:0::/root:/bin/bash
    bin:x:1:1::/:/sbin/nologin
    daemon:x:2:2::/:/sbin/nologin
    adm:x:3:4::/:/sbin/nologin
    sshd:x:74:74::/:/sbin/nologin
    dbus:x:81:81::/:/sbin/nologin
    nobody:x:99:99::/:/sbin/nologin
    openvswitch:x:800:800::/:/sbin/nologin
    chrony:x:994:992::/:/sbin/nologin
    polkitd:x:999:998::/:/sbin/nologin
  /etc/group: |
    root:x:0:
    bin:x:1:
    daemon:x:2:
    adm:x:4:
    tty:x:5:
    disk:x:6:
    wheel:x:10:
    sudo:x:16:
    sshd:x:74:
    dbus:x:81:
    nobody:x:99:
    users:x:100:
    systemd-journal:x:190:
    openvswitch:x:800:
    hugetlbfs:x:801:
    chrony:x:992:
    polkitd:x:998:
    ssh_keys:x:999:
    core:x:1000:
  /etc/shadow: "root:*:::::::\ncore:*:::::::\n"
  /usr/lib/systemd/system-preset/90-default.preset: |
    enable chronyd.service
    enable coreos-update-ca-trust.service
    enable NetworkManager.service
    enable sshd.service
  /usr/lib/systemd/system/chronyd.service: &installable "[Install]\nWantedBy=multi-user.target\n"
  /usr/lib/systemd/system/chrony-wait.service: *installable
  /usr/lib/systemd/system/coreos-update-ca-trust.service: *installable
  /usr/lib/systemd/system/crio.service: *installable
  /usr/lib/systemd/system/iscsid.service: *installable
  /usr/lib/systemd/system/kdump.service: *installable
  /usr/lib/systemd/system/multipathd.service: *installable
  /usr/lib/systemd/system/NetworkManager.service: *installable
  /usr/lib/systemd/system/openvswitch.service: *installable
  /usr/lib/systemd/system/rpm-ostreed.service: &static "[Service]\n"
  /usr/lib/systemd/system/sshd.service: *installable
  /usr/lib/systemd/system/ovs-vswitchd.service: *static
  /usr/lib/systemd/system/ovsdb-server.service: *static
ignition:
  versions: [2.0.0, 2.1.0, 2.2.0]
  defaultMode: 0
  overwrites: true
encapsulatedVersions: []
