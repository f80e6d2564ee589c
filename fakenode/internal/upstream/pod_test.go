package upstream

import (
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/mcosim/mcosim/fakenode/internal/host"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/release"
)

func TestOnlyTheModelsDaemonSetNeedNotMountTheHost(t *testing.T) {
	const kubeconfig = `{current-context: a, contexts: [{name: a, context: {cluster: a, user: a}}],
  clusters: [{name: a, cluster: {server: "https://127.0.0.1"}}], users: [{name: a, user: {token: a}}]}`
	set := &appsv1.DaemonSet{ObjectMeta: metav1.ObjectMeta{Namespace: mco.Namespace, Name: mco.DaemonName}}
	set.Spec.Template.Spec.Containers = []corev1.Container{{Name: mco.DaemonName}}
	api := fake.NewClientBuilder().WithObjects(set).Build()
	boot := host.PowerOn(machine.Spec{Image: *must.Get(release.LoadBootImage("4.20"))}, host.Hardware{Disk: host.MemoryDisk()}, nil)
	must.Do(t, boot.ByHand(func(h *host.Host) {
		must.Do(t, h.WriteFile(mco.KubeconfigPath, machine.File{Contents: []byte(kubeconfig)}))
		for want, args := range map[string][]string{"[start] <nil>": {"start"}, "does not mount the host": nil} {
			i, err := (&Root{}).Daemon(h, &machine.Program{Args: args}, api).podInvocation(t.Context())
			if got := fmt.Sprint(i.Args, err); !strings.Contains(got, want) {
				t.Errorf("with the arguments %q: got %s, want %s", args, got, want)
			}
		}
	}))
}
