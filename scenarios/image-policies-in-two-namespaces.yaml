apiVersion: mcosim/v1
kind: Scenario
name: image-policies-in-two-namespaces
summary: ImagePolicies fail to render as soon as two namespaces have one.
mechanism: A generator fails, or ignores an input
components: [controller]
cause: All namespaces share one decoder of the cluster's policy, so the second finds it at its end.
fix: Each namespace decodes the cluster's policy afresh.
sources: [https://github.com/openshift/machine-config-operator/pull/4780]
provedOn: 7ff337a4f

release: "5.0"
since: "4.20"
requires: mco
smallest: {masters: 1, workers: 0}
variants:
  fixed:
    install:
      config: {featureSet: TechPreviewNoUpgrade} # later releases read the policies without it
      manifests:
        - &policy
          apiVersion: config.openshift.io/v1
          kind: ImagePolicy
          metadata: {name: signed, namespace: shop}
          spec:
            scopes: [apps.example.com/shop]
            policy: &key {rootOfTrust: {policyType: PublicKey, publicKey: {keyData: LS0tLS1CRUdJTiBQVUJMSUMgS0VZLS0tLS0KTUZrd0V3WUhLb1pJemowQ0FRWUlLb1pJemowREFRY0RRZ0FFQXRGZ2UyOStveW9sUWYzQStjN3c3ZEVsTCs3ZwpFN25YTWYzNlUra29VOGxzKzlFSURuVVdTOFlLU1NBSlZpMW01RmJEZ3ZOOXk2RE5QcEZTdVZoOTlnPT0KLS0tLS1FTkQgUFVCTElDIEtFWS0tLS0tCg==}}}
        - {<<: *policy, metadata: {name: signed, namespace: bank}, spec: {scopes: [apps.example.com/bank], policy: *key}}
    expect:
      - healthy
      - nodes: {file: {path: /etc/crio/policies/shop.json, matches: 'example\.com/shop\W+type\W+sigstoreSigned', lacks: example\.com/bank}}
      - nodes: {file: {path: /etc/crio/policies/bank.json, matches: 'example\.com/bank\W+type\W+sigstoreSigned', lacks: example\.com/shop}}
