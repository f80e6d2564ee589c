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
  /etc/logrotate.conf: "weekly\n"
ignition:
  versions: [2.0.0, 2.1.0, 2.2.0]
  defaultMode: 0
  overwrites: true
encapsulatedVersions: []
