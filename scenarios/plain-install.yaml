apiVersion: mcosim/v1
kind: Scenario
name: plain-install
summary: No bug. An install with no input of the user's, which the gate plays before all else.

release: "4.20"
install: {config: {compute: [{name: worker, replicas: 1}]}}

variants:
  fixed:
    expect:
      - healthy
      - nodes: {count: 4, reboots: 0}
