package upstream

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/internal/synclog"
)

// restingCluster has one pool with one node, and nothing left to do.
type restingCluster struct {
	cc               mcfgv1.ControllerConfig
	pool             mcfgv1.MachineConfigPool
	source, rendered mcfgv1.MachineConfig
	node             corev1.Node
	gate             configv1.FeatureGate
	kubelet          mcfgv1.KubeletConfig
}

func newRestingCluster() *restingCluster {
	c, role := &restingCluster{}, map[string]string{"role": "worker"}
	c.cc.Name, c.cc.UID = mco.ControllerConfigName, "cc"
	c.cc.Status.Conditions = []mcfgv1.ControllerConfigStatusCondition{{Type: mcfgv1.TemplateControllerCompleted, Status: corev1.ConditionTrue}}
	c.source.Name, c.source.Labels, c.rendered.Name = "00-worker", role, "rendered"
	c.pool.Name = mco.Worker
	c.pool.Spec.NodeSelector, c.pool.Spec.MachineConfigSelector = metav1.SetAsLabelSelector(role), metav1.SetAsLabelSelector(role)
	c.pool.Spec.Configuration.Name, c.pool.Spec.Configuration.Source = "rendered", []corev1.ObjectReference{{Name: "00-worker"}}
	c.pool.Status = mcfgv1.MachineConfigPoolStatus{MachineCount: 1, UpdatedMachineCount: 1, ReadyMachineCount: 1}
	c.node.Name, c.node.Labels = "worker-0", role
	c.node.Annotations = map[string]string{mco.CurrentConfig: "rendered", mco.DesiredConfig: "rendered", mco.State: mco.StateDone}
	return c
}

func (c *restingCluster) objects() mco.Objects {
	return mco.Objects{&c.cc, &c.pool, &c.source, &c.rendered, &c.node, &c.kubelet, &c.gate}
}

func TestWhatIsWaitedFor(t *testing.T) {
	for name, test := range map[string]struct {
		change  func(*restingCluster)
		pending string
		quiet   bool
	}{
		"a node's heartbeat": {change: func(*restingCluster) {}},
		"a config's content": {change: func(c *restingCluster) { c.source.ResourceVersion = "2" }, quiet: true},
		"a new ControllerConfig": {
			change: func(c *restingCluster) { c.cc.Generation, c.cc.ResourceVersion = 2, "2" }, pending: "generation 2 are not rendered", quiet: true,
		},
		"a pool's OS stream":             {change: func(c *restingCluster) { c.pool.Spec.OSImageStream.Name = "rhel-10" }, quiet: true},
		"the status of a refused config": {change: func(c *restingCluster) { c.kubelet.ResourceVersion = "2" }},
		"no render":                      {change: func(c *restingCluster) { c.pool.Spec.Configuration.Name = "" }, pending: "no rendered config"},
		"stale sources":                  {change: func(c *restingCluster) { c.pool.Spec.Configuration.Source = nil }, quiet: true},
		"a changed pool":                 {change: func(c *restingCluster) { c.pool.Generation = 2 }, pending: "not that of its generation 2"},
		"a degraded node":                {change: func(c *restingCluster) { c.node.Annotations[mco.State] = mco.StateDegraded }, pending: "0 updated and 1 degraded"},
		"a drain":                        {change: func(c *restingCluster) { c.node.Annotations[mco.DesiredDrain] = "drain-x" }, pending: "drain-x of node worker-0"},
		"a degraded node, counted by its MachineConfigNode": {quiet: true, change: func(c *restingCluster) {
			c.node.Annotations[mco.State], c.gate.Name = mco.StateDegraded, mco.Singleton
			c.gate.Status.FeatureGates = []configv1.FeatureGateDetails{{Enabled: []configv1.FeatureGateAttributes{{Name: "ImageModeStatusReporting"}}}}
		}},
		"a node's turn": {quiet: true, change: func(c *restingCluster) {
			c.node.Annotations[mco.CurrentConfig], c.node.Annotations[mco.DesiredConfig] = "old", "old"
			c.pool.Status = mcfgv1.MachineConfigPoolStatus{MachineCount: 1}
		}},
	} {
		cluster, c, now := newRestingCluster(), &controllerProcess{program: program{log: newProgramLog(synclog.Table{})}}, time.Now()
		c.observe(cluster.objects(), 0, now.Add(-time.Hour))
		c.inputs.answered, c.anything.answered = true, true

		cluster.node.ResourceVersion = "2"
		test.change(cluster)
		c.observe(cluster.objects(), 0, now)
		pending, until := c.outstanding(cluster.objects(), false)
		if got := strings.Join(pending, "; "); (got == "") != (test.pending == "") || !strings.Contains(got, test.pending) || until.After(now) != test.quiet {
			t.Errorf("%s: pending %q and quiet until %v, want %q and a quiet period: %t", name, got, until, test.pending, test.quiet)
		}
	}
}

func TestANewKindIsServedOnce(t *testing.T) {
	const line = `"Failed to watch" err="failed to list *v1.Widget: the server could not find the requested resource (get widgets.config.openshift.io)"` + "\n"
	log := newProgramLog(synclog.Server())
	for _, b := range []byte(line + line) {
		fmt.Fprintf(log, "%c", b)
	}
	if kinds := take(log, &log.missing); len(kinds) != 1 || kinds[0].Resource().String() != "widgets.config.openshift.io" {
		t.Errorf("the kinds to serve are %+v", kinds)
	}
}

func TestAComponentOwnsOnlyValuesThatExist(t *testing.T) {
	profile := must.Get(release.Load("5.0"))
	from, b := &folder{}, &build{}
	set := component.Set{
		Operator: &operator{from, b}, Controller: &controller{from, b, b}, Server: &server{from: from, build: b}, Daemon: &daemon{from: from, profile: profile},
	}
	for _, path := range set.Describe().Owns {
		value := reflect.TypeOf(*profile)
		for name := range strings.SplitSeq(path, ".") {
			i := slices.IndexFunc(reflect.VisibleFields(value), func(f reflect.StructField) bool { return strings.Split(f.Tag.Get("json"), ",")[0] == name })
			if i < 0 && path != scenario.ControllerProducersSwitch {
				t.Errorf("there is no release value %s", path)
			}
			if i < 0 {
				break
			}
			value = reflect.VisibleFields(value)[i].Type
		}
	}
}
