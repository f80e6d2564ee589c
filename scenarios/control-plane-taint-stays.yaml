apiVersion: mcosim/v1
kind: Scenario
name: control-plane-taint-stays
summary: Masters that should take workloads keep the control-plane taint, which the operator's own pods do not tolerate.
mechanism: A change is paused, refused or ignored
components: [controller, operator]
cause: The controller and the manifests know only the older taint, which is named for masters.
fix: The controller removes both taints, and the pods tolerate both.
sources: [https://github.com/openshift/machine-config-operator/pull/6313]
provedOn: 7ff337a4f

release: "5.0"
since: "5.0"
requires: mco
smallest: {masters: 1, workers: 0}
variants:
  fixed:
    install: {config: {compute: [{name: worker, replicas: 0}]}} # so masters are schedulable
    steps:
      - patch:
          object: Node/master-0
          merge:
            spec:
              taints:
                - {key: node-role.kubernetes.io/master, effect: NoSchedule}
                - {key: node-role.kubernetes.io/control-plane, effect: NoSchedule}
                - {key: mcosim.dev/fake-node, effect: NoSchedule}
    expect:
      - healthy
      - object: {name: Node/master-0, field: ".spec.taints[*].key", equals: mcosim.dev/fake-node}
      - object: &tolerates
          name: Deployment/openshift-machine-config-operator/machine-config-controller
          field: .spec.template.spec.tolerations[*].key
          matches: node-role\.kubernetes\.io/control-plane
      - object: {<<: *tolerates, name: DaemonSet/openshift-machine-config-operator/machine-config-server}
