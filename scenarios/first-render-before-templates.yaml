apiVersion: mcosim/v1
kind: Scenario
name: first-render-before-templates
summary: A pool is rendered before its base configs exist, and machines are given the result.
mechanism: An input changes, or a controller lags, around a render
components: [controller]
cause: The render controller merges whatever is there five seconds after a change, whether or not the template controller is done.
fix: Before 4.1 shipped, rendering was made to wait until the ControllerConfig is reported completed.
sources:
  - https://github.com/openshift/machine-config-operator/issues/338
  - https://github.com/openshift/machine-config-operator/pull/482

release: "4.1"
values: {operator: {render: {waitForTemplates: false}}}
install:
  steps: [hold: template]
steps:
  - resume: template

variants:
  bug:
    summary: The template controller lags. All comes right in the end, by way of a config with no kubelet in it.
    expect:
      - healthy
      - log: {from: render, matches: 'Generated machineconfig rendered-worker-\w+ from 2 configs: \[99-worker-\S+ 99-worker-ssh\]'}
      - pool: {name: worker, renders: 2}
      - nodes: {pool: worker, reboots: 1}

  templates-first:
    summary: The other order, which is the usual one.
    install: {steps: []}
    steps: []
    expect: &renderedOnce
      - healthy
      - pool: {name: master, renders: 1}
      - pool: {name: worker, renders: 1}
      - nodes: {count: 6, reboots: 0}

  fixed:
    values: {operator: {render: {waitForTemplates: true}}}
    expect: *renderedOnce
