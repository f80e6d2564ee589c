# OpenShift 4.21: what changed since 4.20.

server: {refusesNewerSpec: false}

render:
  nodeConfig:
    cgroupArguments:
      v2: [systemd.unified_cgroup_hierarchy=1, 'cgroup_no_v1="all"']

node:
  os: {kubelet: v1.34.0}
