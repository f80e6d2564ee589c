package testhost

import (
	"os"
	"regexp"
	"slices"
	"syscall"
	"testing"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/loopback"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
)

func TestKeptClusterRollsOutAConfigAppliedByHand(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	r := h.start(oneCase("--variant", "fixed", "--keep")...)
	r.reach(r.holds)
	kubeconfig, err := os.ReadFile(regexp.MustCompile(`KUBECONFIG=(.+)`).FindStringSubmatch(r.String())[1])
	must.Do(t, err)
	c, err := loopback.Connect(kubeconfig)
	must.Do(t, err)

	config := &mcfgv1.MachineConfig{ObjectMeta: metav1.ObjectMeta{Name: "99-by-hand", Labels: map[string]string{mco.RoleLabel: mco.Worker}}}
	config.Spec.Config.Raw = []byte(`{"ignition": {"version": "3.1.0"}, "passwd": {"users": [{"name": "core", "sshAuthorizedKeys": ["by hand"]}]}}`) // needs no reboot
	must.Do(t, c.Create(t.Context(), config))
	r.reach(func() bool {
		var pool mcfgv1.MachineConfigPool
		must.Do(t, c.Get(t.Context(), client.ObjectKey{Name: mco.Worker}, &pool))
		return slices.ContainsFunc(pool.Status.Configuration.Source, func(source corev1.ObjectReference) bool { return source.Name == config.Name })
	})
	h.end(r, syscall.SIGINT)
	h.wantNothingLeft()
}
