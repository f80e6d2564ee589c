package upstream

import (
	"testing"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/mcosim/mcosim/fakenode/internal/host"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/internal/synclog"
)

func TestADaemonIsWaitedForWhileItOwesABundle(t *testing.T) {
	const registryCA, otherCA = machine.RegistryCAFolder + "a.example.com/ca.crt", machine.RegistryCAFolder + "b.example.com/ca.crt"
	api := fake.NewClientBuilder().WithScheme(mco.Scheme()).WithObjects(&mcfgv1.ControllerConfig{
		ObjectMeta: metav1.ObjectMeta{Name: mco.ControllerConfigName},
		Spec: mcfgv1.ControllerConfigSpec{
			KubeAPIServerServingCAData: []byte("new"),
			ImageRegistryBundleData:    []mcfgv1.ImageRegistryBundle{{File: "a.example.com", Data: []byte("new")}},
		},
	}).Build()
	for name, test := range map[string]struct {
		disk map[string]string
		owes bool
	}{
		"all delivered":      {map[string]string{mco.KubeletCAPath: "new\n", registryCA: "new", machine.RegistryCAFolder + ".create": ""}, false},
		"a rotated CA":       {map[string]string{mco.KubeletCAPath: "old", registryCA: "new"}, true},
		"an added registry":  {map[string]string{mco.KubeletCAPath: "new"}, true},
		"a removed registry": {map[string]string{mco.KubeletCAPath: "new", registryCA: "new", otherCA: "old"}, true},
	} {
		t.Run(name, func(t *testing.T) {
			boot := host.PowerOn(machine.Spec{Image: *must.Get(release.LoadBootImage("4.20"))}, host.Hardware{Disk: host.MemoryDisk()}, nil)
			must.Do(t, boot.ByHand(func(h *host.Host) {
				h.Deliver(mco.KubeletCAPath)
				for path, contents := range test.disk {
					must.Do(t, h.WriteFile(path, machine.File{Contents: []byte(contents)}))
				}
				p, start := (&Root{}).Daemon(h, &machine.Program{}, api), time.Now()
				p.running = &launch{}
				waited := func(after time.Duration) bool { return p.bundleWait(t.Context(), start.Add(after)) > 0 }
				if waited(0) != test.owes {
					t.Errorf("want a wait: %t", test.owes)
				}
				h.RemoveFile(registryCA)
				if waited(time.Minute) != test.owes {
					t.Errorf("a minute and another change later, want a wait: %t", test.owes)
				}
				if waited(synclog.BundleDelay + time.Second) {
					t.Error("a daemon that never delivers is waited for without end")
				}
			}))
		})
	}
}
