package mco

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/mcosim/mcosim/internal/must"
)

func TestAContainerStartsAsAKubeletWouldStartIt(t *testing.T) {
	pod := &corev1.Pod{}
	must.Do(t, yaml.UnmarshalStrict([]byte(`spec:
  nodeName: worker-0
  volumes: [{name: disk, hostPath: {path: /}}]
  initContainers:
    - name: first
      command: [/bin/first, start]
      args: ["--node=$(NODE)", "$(UNSET)"]
      env: [{name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]
      volumeMounts: [{name: disk, mountPath: /rootfs}]
  containers: [{name: secretive, env: [{name: KEY, valueFrom: {secretKeyRef: {key: a}}}]}]
`), pod))
	c := must.Get(ContainerIn(pod, "first"))
	if got, want := fmt.Sprintln(c.Command, c.Args, c.Env, c.Mounts["/rootfs"].HostPath.Path), "/bin/first [start --node=worker-0 $(UNSET)] [NODE=worker-0] /\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
	for name, want := range map[string]string{"secretive": "the variable KEY", "absent": "no container absent"} {
		if _, err := ContainerIn(pod, name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}
