package upstream

import (
	"fmt"
	"strings"
	"testing"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mcosim/mcosim/internal/mco"
)

// restingCluster has one pool with one node, and nothing left to do.
type restingCluster struct {
	cc               mcfgv1.ControllerConfig
	pool             mcfgv1.MachineConfigPool
	source, rendered mcfgv1.MachineConfig
	node             corev1.Node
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
	return mco.Objects{&c.cc, &c.pool, &c.source, &c.rendered, &c.node}
}

func startedActivity() *activity {
	a := newActivity()
	for _, name := range subControllers {
		fmt.Fprintf(a, "I0101 00:00:00.000000       1 x.go:1] Starting MachineConfigController-%s\n", name)
	}
	return a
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
		"no render":       {change: func(c *restingCluster) { c.pool.Spec.Configuration.Name = "" }, pending: "no rendered config"},
		"stale sources":   {change: func(c *restingCluster) { c.pool.Spec.Configuration.Source = nil }, quiet: true},
		"a changed pool":  {change: func(c *restingCluster) { c.pool.Generation = 2 }, pending: "not that of its generation 2"},
		"a degraded node": {change: func(c *restingCluster) { c.node.Annotations[mco.State] = mco.StateDegraded }, pending: "0 updated and 1 degraded"},
		"a drain":         {change: func(c *restingCluster) { c.node.Annotations[mco.DesiredDrain] = "drain-x" }, pending: "drain-x of node worker-0"},
		"a node's turn": {quiet: true, change: func(c *restingCluster) {
			c.node.Annotations[mco.CurrentConfig], c.node.Annotations[mco.DesiredConfig] = "old", "old"
			c.pool.Status = mcfgv1.MachineConfigPoolStatus{MachineCount: 1}
		}},
	} {
		cluster, c, now := newRestingCluster(), &controllerProcess{program: program{activity: startedActivity()}}, time.Now()
		c.observe(cluster.objects(), now.Add(-time.Hour))
		c.inputs.answered, c.anything.answered = true, true

		cluster.node.ResourceVersion = "2"
		test.change(cluster)
		c.observe(cluster.objects(), now)
		pending, until := c.outstanding(cluster.objects())
		if got := strings.Join(pending, "; "); (got == "") != (test.pending == "") || !strings.Contains(got, test.pending) || until.After(now) != test.quiet {
			t.Errorf("%s: pending %q and quiet until %v, want %q and a quiet period: %t", name, got, until, test.pending, test.quiet)
		}
	}
}

func TestWhatTheLogTells(t *testing.T) {
	const (
		header  = "I0101 00:00:00.000000       1 kubelet_config_features.go:1] "
		began   = header + `Started syncing feature handler "cluster" (now)` + "\n"
		ended   = header + `Finished syncing feature handler "cluster" (1s)` + "\n"
		refused = "I0101 00:00:00.000000       1 kubelet_config_controller.go:1] Error syncing kubeletconfig cluster: not completed\n"
	)
	for _, test := range []struct {
		log           string
		inputsChanged time.Duration
		want          string
	}{
		{log: began, want: "has not ended"},
		{log: began + ended},
		{log: began + ended + refused, inputsChanged: time.Hour, want: "has not been retried"},
		{log: began + ended + refused, inputsChanged: -time.Hour},
		{log: began + ended + refused + began + ended, inputsChanged: time.Hour},
		{log: header + "Error syncing Generated MCFG: conflict\n", inputsChanged: time.Hour},
	} {
		a := startedActivity()
		for _, b := range []byte(test.log) {
			fmt.Fprintf(a, "%c", b)
		}
		pending, _ := a.pending(time.Now().Add(test.inputsChanged))
		if got := strings.Join(pending, "; "); (got == "") != (test.want == "") || !strings.Contains(got, test.want) {
			t.Errorf("after\n%sowed %q, want %q", test.log, got, test.want)
		}
	}

	a := newActivity()
	fmt.Fprintln(a, header+"Failed to watch *v1.FeatureGate: failed to list *v1.FeatureGate: the server could not find the requested resource")
	if pending, _ := a.pending(time.Now()); !strings.HasSuffix(pending[len(pending)-1], "no CRD here: v1.FeatureGate") {
		t.Errorf("a missing CRD is not named in %q", pending)
	}
}

// A kind that is newer than mcosim holds up a sub-controller that mcosim does not know either.
func TestNewKindIsServedAndAwaited(t *testing.T) {
	a, now := newActivity(), time.Now()
	for _, name := range subControllers {
		a.note("Starting MachineConfigController-"+name, now)
	}
	a.note(`"Failed to watch" err="failed to list *v1.Widget: the server could not find the requested resource (get widgets.config.openshift.io)"`, now)
	if kinds := a.takeMissingKinds(); len(kinds) != 1 || kinds[0].Resource().String() != "widgets.config.openshift.io" {
		t.Errorf("the kinds to serve are %+v", kinds)
	}
	if pending, _ := a.pending(now); len(pending) == 0 {
		t.Error("the controller counts as finished before it has listed the kind")
	}
	a.note(`"Caches populated" type="*v1.Widget" reflector="factory.go:1"`, now)
	if pending, until := a.pending(now); len(pending) > 0 || until.Before(now.Add(quietPeriod)) {
		t.Errorf("want nothing pending, and a quiet period; got %q until %s", pending, until)
	}
}
