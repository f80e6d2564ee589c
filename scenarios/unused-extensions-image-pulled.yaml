apiVersion: mcosim/v1
kind: Scenario
name: unused-extensions-image-pulled
summary: Each OS update pulls and unpacks the extensions image, even on a node that has no extension.
mechanism: An update does needless work
components: [daemon]
cause: The daemon prepares the repository of extensions whenever the OS image changes, as it does at first boot.
fix: The daemon does so only if the old or the new config has an extension or another kernel type.
sources: [https://github.com/openshift/machine-config-operator/pull/5905]
provedOn: 7ff337a4f

release: "5.0"
since: "4.20"
requires: mco
smallest: {masters: 1, workers: 0}
variants:
  fixed:
    expect:
      - healthy
      # A line that starts with $ is a command that the node ran.
      - log: {from: master-0, matches: '^\$ rpm-ostree rebase '}
      - log: {from: master-0, matches: '^\$ .*podman (pull|cp) .*extensions', count: 0}
