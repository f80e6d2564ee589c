version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    forbidigo:
      forbid:
        - pattern: ^time\.Sleep$
          msg: wait on an event or the injected clock
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        internal:
          files: ["${base-path}/internal/**"]
          deny:
            - {pkg: github.com/mcosim/mcosim/harness, desc: shared helpers know nothing of the harness}
            - {pkg: github.com/mcosim/mcosim/fakenode, desc: shared helpers know nothing of nodes}
            - {pkg: github.com/mcosim/mcosim/scenarios, desc: the model knows no scenario}
        sim:
          files: ["${base-path}/sim/**"]
          deny:
            - {pkg: github.com/mcosim/mcosim/harness, desc: the model does not know that it is under test}
            - {pkg: github.com/mcosim/mcosim/fakenode, desc: the cluster sees nodes only through the API}
            - {pkg: github.com/mcosim/mcosim/scenarios, desc: the model knows no scenario}
        fakenode:
          files: ["${base-path}/fakenode/**"]
          list-mode: lax
          allow: [github.com/mcosim/mcosim/sim/release]
          deny:
            - {pkg: github.com/mcosim/mcosim/sim, desc: a node shares only release values with the cluster}
            - {pkg: github.com/mcosim/mcosim/harness, desc: a node does not know that it is under test}
            - {pkg: github.com/mcosim/mcosim/scenarios, desc: a node knows no scenario}
        harness:
          files: ["${base-path}/harness/**", "!$test"]
          deny:
            - {pkg: github.com/mcosim/mcosim/scenarios, desc: the harness is handed its scenarios}
        scenarios:
          files: ["${base-path}/scenarios/**", "!$test"]
          list-mode: strict
          allow: [$gostd]
        entrypoints:
          files: ["${base-path}/e2e/**", "${base-path}/cmd/mcosim/**"]
          deny:
            - {pkg: github.com/mcosim/mcosim/sim, desc: go through the harness}
            - {pkg: github.com/mcosim/mcosim/fakenode, desc: go through the harness}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/mcosim/mcosim]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
