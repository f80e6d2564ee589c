apiVersion: mcosim/v1
kind: Scenario
name: encapsulated-spec-too-new
summary: A worker from an older boot image gets a nested config in the server's newest spec 3, whichever it asked for.
mechanism: The boot image or Ignition spec lacks something
components: [server]
cause: For the nested config the server chooses only between spec 2 and its newest spec 3, which an older daemon cannot read at first boot.
fix: The nested config is in the very spec that the machine asked for.
sources: [https://github.com/openshift/machine-config-operator/pull/5872]
provedOn: 7ff337a4f

release: "5.0"
since: "4.20"
requires: mco
smallest: {masters: 1, workers: 1}
bootImage: {values: {ignition: {versions: [3.0.0, 3.1.0, 3.2.0, 3.3.0, 3.4.0]}}}

variants:
  fixed:
    expect:
      - healthy
      # First boot renames the file. Masters are left out, since the bootstrap server does not go by the request.
      - nodes: {pool: worker, file: {path: /etc/ignition-machine-config-encapsulated.json.bak, matches: '"version":"3\.4\.0"'}}
