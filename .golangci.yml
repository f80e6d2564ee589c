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
            - {pkg: github.com/mcosim/mcosim/sim, desc: shared helpers know nothing of the model}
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
          deny:
            - {pkg: github.com/mcosim/mcosim/sim, desc: a node sees the cluster only through the API}
            - {pkg: github.com/mcosim/mcosim/harness, desc: a node does not know that it is under test}
            - {pkg: github.com/mcosim/mcosim/scenarios, desc: a node knows no scenario}
        daemon:
          files: ["${base-path}/fakenode/internal/daemon/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/mcosim/mcosim/fakenode/internal/host, desc: the daemon sees only its Host interface}
        host:
          files: ["${base-path}/fakenode/internal/host/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/mcosim/mcosim/fakenode/internal/daemon, desc: a host runs any daemon}
        harness:
          files: ["${base-path}/harness/**", "!$test"]
          deny:
            - {pkg: github.com/mcosim/mcosim/scenarios, desc: the harness is handed its scenarios}
        formats:
          files: ["${base-path}/harness/internal/scenario/**", "${base-path}/harness/internal/record/**", "${base-path}/harness/internal/result/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/mcosim/mcosim/harness/internal/scenario
            - github.com/mcosim/mcosim/harness/internal/record
            - github.com/mcosim/mcosim/harness/internal/result
          deny:
            - {pkg: github.com/mcosim/mcosim/harness, desc: the formats import no machinery}
            - {pkg: github.com/mcosim/mcosim/fakenode, desc: the formats import no machinery}
        infra:
          files: ["${base-path}/harness/internal/infra/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/mcosim/mcosim/harness/internal/infra
          deny:
            - {pkg: github.com/mcosim/mcosim/harness, desc: infrastructure knows nothing of cases}
        judge:
          files: ["${base-path}/harness/internal/judge/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/mcosim/mcosim/harness/internal/judge
            - github.com/mcosim/mcosim/harness/internal/scenario
            - github.com/mcosim/mcosim/harness/internal/record
            - github.com/mcosim/mcosim/harness/internal/result
          deny:
            - {pkg: github.com/mcosim/mcosim/harness, desc: the judge reads only the formats}
            - {pkg: github.com/mcosim/mcosim/fakenode, desc: the judge reads only the formats}
        output:
          files: ["${base-path}/harness/internal/output/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/mcosim/mcosim/harness/internal/output
            - github.com/mcosim/mcosim/harness/internal/judge
            - github.com/mcosim/mcosim/harness/internal/scenario
            - github.com/mcosim/mcosim/harness/internal/record
            - github.com/mcosim/mcosim/harness/internal/result
          deny:
            - {pkg: github.com/mcosim/mcosim/harness, desc: output shows only what was recorded and judged}
        component:
          files: ["${base-path}/harness/internal/component/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/mcosim/mcosim/harness/internal/component
            - github.com/mcosim/mcosim/harness/internal/infra
            - github.com/mcosim/mcosim/harness/internal/scenario
            - github.com/mcosim/mcosim/harness/internal/record
            - github.com/mcosim/mcosim/harness/internal/result
          deny:
            - {pkg: github.com/mcosim/mcosim/harness, desc: a component does not know how it is run or judged}
        run:
          files: ["${base-path}/harness/internal/run/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/mcosim/mcosim/harness/internal/run
            - github.com/mcosim/mcosim/harness/internal/component$
            - github.com/mcosim/mcosim/harness/internal/component/model
            - github.com/mcosim/mcosim/harness/internal/infra/nodes
            - github.com/mcosim/mcosim/harness/internal/infra/owner
            - github.com/mcosim/mcosim/harness/internal/scenario
            - github.com/mcosim/mcosim/harness/internal/record
            - github.com/mcosim/mcosim/harness/internal/result
          deny:
            - {pkg: github.com/mcosim/mcosim/harness, desc: a run passes no judgement and starts no server}
        suite:
          files: ["${base-path}/harness/internal/suite/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/mcosim/mcosim/harness/internal/command, desc: commands use the suite}
            - {pkg: github.com/mcosim/mcosim/harness/internal/component/upstream, desc: the suite does not know what is real}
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
