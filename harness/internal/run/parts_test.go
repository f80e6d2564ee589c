package run

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/run/api"
	"github.com/mcosim/mcosim/harness/internal/run/schedule"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
)

func newCore() *core {
	scheduler := schedule.New(nil)
	c := &core{scheduler: scheduler, recorder: &recorder{clock: scheduler}}
	c.cache = api.NewCache(api.NewMemory(rand.New(rand.NewPCG(0, 0))), scheduler, func(before, after client.Object) { c.recorder.change(before, after) })
	return c
}

func TestTriggersCountTheirPoints(t *testing.T) {
	for name, test := range map[string]struct {
		at                   scenario.Point
		performed, unreached int
	}{
		"the first":       {scenario.Point{Before: "drain"}, 1, 0},
		"from the second": {scenario.Point{Before: "drain", Nth: 2, Every: true}, 2, 0},
		"one machine's":   {scenario.Point{Before: "drain", Node: "w*", Every: true}, 2, 0},
		"too late":        {scenario.Point{Before: "drain", Nth: 4}, 0, 1},
		"the other side":  {scenario.Point{After: "drain"}, 0, 1},
		"optional":        {scenario.Point{After: "drain", Optional: true}, 0, 0},
	} {
		performed := 0
		ts := triggers{perform: func(context.Context, scenario.Step) error { performed++; return nil }}
		ts.add(scenario.Step{At: &test.at, Hold: "w1"})
		for _, node := range []string{"w1", "m1", "w2"} {
			must.Do(t, ts.reach(t.Context(), point{name: "drain", node: node}))
		}
		if performed != test.performed || len(ts.unreached()) != test.unreached {
			t.Errorf("%s: performed %d times, with mishaps %v", name, performed, ts.unreached())
		}
	}
}

func TestFaultsAreUsedUpByMachine(t *testing.T) {
	var fs faults
	arm := fs.add(scenario.Step{Fail: &scenario.Fault{Step: "drain", Times: 2, Error: "twice"}})
	arm("w1")
	arm("w2")
	fs.add(scenario.Step{Fail: &scenario.Fault{Step: "reboot", Times: -1}})("w1")
	if len(fs.unused()) != 2 {
		t.Errorf("before any step, the mishaps are %v", fs.unused())
	}
	var got []string
	for _, step := range [][2]string{{"w1", "drain"}, {"w1", "drain"}, {"w1", "drain"}, {"w2", "drain"}, {"w2", "reboot"}, {"w1", "reboot"}} {
		got = append(got, fmt.Sprint(fs.take(step[0], step[1])))
	}
	if want := []string{"twicetrue", "twicetrue", "false", "twicetrue", "false", "injected failurefalse"}; !slices.Equal(got, want) || fs.unused() != nil {
		t.Errorf("got %q, want %q; the mishaps are %v", got, want, fs.unused())
	}
}

func TestControllersBackOffAndForgetOnRestart(t *testing.T) {
	cs := controllers{core: newCore()}
	must.Do(t, cs.cache.Put(t.Context(), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "w1"}}))
	var ran []time.Duration
	must.Do(t, cs.add(func() ([]mco.Controller, error) {
		failures := 2
		return []mco.Controller{{
			Name: "flaky",
			Watch: func(context.Context, client.Object, client.Object) []reconcile.Request {
				return []reconcile.Request{requestFor("key")}
			},
			Reconciler: reconcile.Func(func(context.Context, reconcile.Request) (done reconcile.Result, err error) {
				ran = append(ran, cs.scheduler.Elapsed()/time.Second)
				if failures--; failures >= 0 {
					cs.scheduler.Changed("something")
					err = errors.New("not yet")
				}
				return done, err
			}),
		}}, nil
	}))
	p := pacer{core: cs.core}
	must.Do(t, p.runFor(t.Context(), 10*time.Second))
	cs.start(cs.all...)
	must.Do(t, p.settle(t.Context()))
	must.Do(t, cs.restart("fl*"))
	must.Do(t, p.settle(t.Context()))
	if want := []time.Duration{10, 11, 13, 13, 14, 16}; !slices.Equal(ran, want) {
		t.Errorf("it ran at the seconds %d, want %d", ran, want)
	}
}

// slowProcess changes something on each of its first calls.
type slowProcess struct {
	changes int
	stopped bool
	// idle says that the last call waited until it was idle.
	idle bool
}

func (s *slowProcess) Quiesce(_ context.Context, watch component.Watch) (bool, error) {
	s.changes, s.idle = s.changes-1, watch.UntilIdle()
	return s.changes >= 0, nil
}

func (s *slowProcess) Stop() error {
	s.stopped = true
	return nil
}

func TestThePacerWaitsForEveryProcessOnceStarted(t *testing.T) {
	p := pacer{core: newCore(), fleet: &fleet{}}
	p.scheduler.CatchUp = p.catchUp
	first, second := &slowProcess{changes: 2}, &slowProcess{changes: 3}
	p.track(first)
	p.track(second)
	must.Do(t, p.settle(t.Context()))
	if first.changes != 2 {
		t.Error("a process was started early")
	}
	p.started = true
	must.Do(t, p.settle(t.Context()))
	must.Do(t, p.stopProcesses())
	if first.changes >= 0 || second.changes >= 0 || !first.stopped || !second.stopped || !first.idle || !second.idle {
		t.Errorf("the processes ended as %+v and %+v", first, second)
	}
}

func TestRestorePutsBackWhatWasSaved(t *testing.T) {
	e := editor{core: newCore(), snapshots: map[string]mco.Objects{}}
	add := func(name string) {
		must.Do(t, e.cache.Put(t.Context(), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}))
	}
	add("deleted")
	add("patched")
	e.snapshots["backup"] = e.cache.Objects()
	add("added")
	c := Cluster{core: e.core, editor: e}
	must.Do(t, c.delete(t.Context(), "Node/deleted"))
	must.Do(t, c.patch(t.Context(), &scenario.Patch{Object: "Node/patched", Merge: scenario.Raw(`{"spec": {"unschedulable": true}}`)}))
	must.Do(t, e.restore(t.Context(), "backup"))
	if nodes := mco.All[*corev1.Node](e.cache.Objects()); len(nodes) != 2 || nodes[0].Name != "deleted" || nodes[1].Spec.Unschedulable {
		t.Errorf("got %v", nodes)
	}
}

func TestTheFleetStartsTheDaemonThatWasDeployed(t *testing.T) {
	_, plan := caseOf(t, `
steps: [hold: operator, upgrade: {release: "4.13"}, reboot: worker-0, powerOff: worker-1]
variants: {only: {expect: [healthy]}}`)
	rec, err := Run(t.Context(), plan, InMemory())
	must.Do(t, err)
	for name, reboots := range map[string]int{"worker-0": 1, "worker-1": 0} {
		i := slices.IndexFunc(rec.Final.Machines, func(m record.Machine) bool { return m.Name == name })
		if starts := logged(rec, name, "Starting machine-config-daemon 4.12"); starts != 2 || rec.Final.Machines[i].Reboots != reboots {
			t.Errorf("%s started the old daemon %d times, and rebooted %d times", name, starts, rec.Final.Machines[i].Reboots)
		}
	}
}
