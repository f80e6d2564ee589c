apiVersion: mcosim/v1
kind: Scenario
name: newer-ignition-refused
summary: A machine whose Ignition is newer than the server's gets no config, and never joins.
mechanism: The boot image or Ignition spec lacks something
components: [server]
cause: Ignition asks for the newest spec that it knows, and the server refuses a spec that it lacks.
fix: The server answers a request for a newer spec 3 with its own newest.
sources: [https://github.com/openshift/machine-config-operator/pull/5816]
provedOn: 7ff337a4f

release: "5.0"
since: "4.22"
requires: mco
smallest: {masters: 1, workers: 0}

variants:
  fixed:
    steps:
      # No server will catch up with 3.99.
      - {bootImage: {values: {ignition: {versions: [3.4.0, 3.5.0, 3.99.0]}}}, wait: 0s}
      - addMachine: {name: worker-new}
    expect:
      - healthy
      - nodes: {name: worker-new, joined: true, updated: true}
