apiVersion: mcosim/v1
kind: Scenario
name: secrets
summary: The marker of package masktest is wherever a secret can be, and every variant fails.
release: "4.12"
platform: vsphere
install:
  config:
    pullSecret: '{"auths":{"quay.io":{"auth":"dXNlcjpQbDRudGVkUzNjcjN0","email":"Pl4ntedS3cr3t@example.com"}}}'
    proxy: {httpProxy: "http://user:Pl4ntedS3cr3t@proxy.example.com:3128", httpsProxy: "http://user:Pl4ntedS3cr3t@proxy.example.com:3128"}
    platform: {vsphere: {password: Pl4ntedS3cr3t}}
  manifests:
    - apiVersion: v1
      kind: Secret
      metadata: {namespace: kube-system, name: cloud-creds}
      data: {anything: UGw0bnRlZFMzY3IzdA==}

variants:
  drift:
    summary: The secrets are on one side, so they are in the causes.
    install:
      manifests:
        - &secrets
          apiVersion: machineconfiguration.openshift.io/v1
          kind: MachineConfig
          metadata:
            name: 99-secrets
            labels: {machineconfiguration.openshift.io/role: master}
            annotations: {example.com/token: Pl4ntedS3cr3t}
          spec:
            kernelArguments: [rd.iscsi.password=Pl4ntedS3cr3t]
            config:
              ignition: {version: 3.2.0}
              passwd:
                users: [{name: core, passwordHash: Pl4ntedS3cr3t, sshAuthorizedKeys: [ssh-ed25519 AAAA]}]
              storage:
                files:
                  - {path: /etc/agent/token, contents: {source: "data:,Pl4ntedS3cr3t"}}
                  - {path: /etc/kubernetes/cloud.conf, contents: {source: "data:,%5BGlobal%5D%0Apassword%20%3D%20Pl4ntedS3cr3t%0A"}}
                  - {path: /etc/packed.env, contents: {compression: gzip, source: "data:;base64,H4sIAAAAAAAAA3MM8IwP8fd29bMNyDHJK0lNCTZOLjIu4QIAPwLyyxgAAAA="}}
                  - {path: /etc/pki/agent.pem, contents: {source: "data:,-----BEGIN%20PRIVATE%20KEY-----%0APl4ntedS3cr3t%0A-----END%20PRIVATE%20KEY-----%0A"}}
              systemd:
                units:
                  - name: agent.service
                    contents: "[Service]\nEnvironment=DB_PASSWORD=Pl4ntedS3cr3t\nExecStart=/bin/agent --token Pl4ntedS3cr3t\n"
                    dropins: [{name: 10-key.conf, contents: "[Service]\nEnvironment=\"API_KEY=two Pl4ntedS3cr3t\"\n"}]
      bootstrap:
        hide: [MachineConfig/99-secrets]
        patch:
          - object: Secret/openshift-config/pull-secret
            merge: {data: {.dockerconfigjson: eyJhdXRocyI6eyJxdWF5LmlvIjp7ImF1dGgiOiJQbDRudGVkUzNjcjN0MiJ9fX0=}}
          - object: Proxy/cluster
            merge: {status: {httpProxy: "http://user:Pl4ntedS3cr3t2@proxy.example.com:3128"}}
    expect: [healthy, drift: {diff: nothing like it}]

  day-2:
    summary: Nodes apply the secrets, so they are in logs and in what expectations got.
    release: "4.14"
    steps:
      - apply: [*secrets]
    expect:
      - nodes: {pool: master, args: [other]}
      - nodes: {pool: master, cmdline: nothing like it}
      - nodes: {pool: master, file: {path: /etc/agent/token, matches: nothing like it}}
      - nodes: {pool: master, file: {path: /var/lib/kubelet/config.json, matches: nothing like it}}
      - nodes: {pool: master, log: nothing like it}
      - object: {name: Secret/kube-system/cloud-creds, field: data.anything, equals: other}
      - object: {name: Proxy/cluster, field: status.httpProxy, equals: other}
      - object: {name: MachineConfig/99-secrets, field: spec.config, matches: nothing like it}

  broken:
    summary: Rendering fails, so the secret may be in an error.
    steps:
      - apply:
          - apiVersion: machineconfiguration.openshift.io/v1
            kind: MachineConfig
            metadata: {name: 99-broken, labels: {machineconfiguration.openshift.io/role: master}}
            spec:
              config:
                ignition: {version: 3.2.0}
                storage: {files: [{path: relative.key, contents: {source: "data:;base64,Pl4ntedS3cr3t!"}}]}
    expect: [healthy]
