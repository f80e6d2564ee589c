package upstream

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/run/api"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/synclog"
)

func TestTheInstallFinishesOnceTheOperatorIsAvailable(t *testing.T) {
	cache := api.NewCache(api.NewMemory(rand.New(rand.NewPCG(0, 0))), clock.RealClock{}, func(_, _ client.Object) {})
	finisher, status := installFinisher(cache.Client()), &configv1.ClusterOperator{ObjectMeta: metav1.ObjectMeta{Name: mco.ClusterOperatorName}}
	if early := finisher.Watch(t.Context(), nil, status); early != nil {
		t.Fatal("the install finishes before the operator is available")
	}
	available := status.DeepCopy()
	available.Status.Conditions = []configv1.ClusterOperatorStatusCondition{
		{Type: configv1.OperatorAvailable, Status: configv1.ConditionTrue}, {Type: configv1.OperatorDegraded, Status: configv1.ConditionFalse},
	}
	for _, request := range slices.Repeat(finisher.Watch(t.Context(), status, available), 2) {
		must.Get(finisher.Reconcile(t.Context(), request))
	}
	if mco.BootstrapDone.In(cache.Objects()) == nil {
		t.Error("bootstrap is not marked as complete")
	}
}

func TestAnOperatorGetsItsPassesToRecoverFromALateFailure(t *testing.T) {
	o, now := &operatorProcess{program: program{log: newProgramLog(synclog.Operator())}}, time.Unix(1e9, 0)
	o.observe(nil, 0, now)
	o.log.tracker.Read(`Started syncing operator "key"`, now.Add(time.Millisecond))
	// pass ends one with this outcome, begins the next, and returns what is still waited for.
	pass := func(degraded configv1.ConditionStatus) string {
		status := &configv1.ClusterOperator{ObjectMeta: metav1.ObjectMeta{Name: mco.ClusterOperatorName}}
		status.Status.Conditions = []configv1.ClusterOperatorStatusCondition{
			{Type: configv1.OperatorAvailable, Status: configv1.ConditionTrue}, {Type: configv1.OperatorDegraded, Status: degraded},
		}
		now = now.Add(time.Second)
		o.observe(mco.Objects{status}, 0, now)
		o.log.tracker.Read(`Finished syncing operator "key"`, now)
		o.log.tracker.Read(`Started syncing operator "key"`, now.Add(time.Millisecond))
		return o.outstanding(mco.Objects{status}, false, now)
	}
	for range 2 * passesToRecover {
		if pending := pass(configv1.ConditionFalse); pending != "" {
			t.Fatalf("a healthy operator is waited for: %s", pending)
		}
	}
	for failures := range passesToRecover {
		if pass(configv1.ConditionTrue) == "" {
			t.Fatalf("it is taken at its word after %d more passes", failures)
		}
	}
	if pending := pass(configv1.ConditionTrue); pending != "" {
		t.Errorf("a lasting failure is waited for: %s", pending)
	}
}

func TestAnOperatorGetsItsPassesToRecoverFromAFailedFirstPass(t *testing.T) {
	o, now := &operatorProcess{program: program{log: newProgramLog(synclog.Operator())}}, time.Unix(1e9, 0)
	objects := mco.Objects{&mcfgv1.MachineConfigPool{ObjectMeta: metav1.ObjectMeta{Name: mco.Master, Labels: map[string]string{mco.RequiredForUpgradeLabel: ""}}}}
	o.observe(objects, 0, now)
	now = now.Add(time.Second)
	for _, line := range []string{"Started", "Finished", "Started"} {
		o.log.tracker.Read(line+` syncing operator "key"`, now)
	}
	if o.outstanding(objects, false, now) == "" {
		t.Error("it counts as waiting for a pool that has no ControllerConfig")
	}
	objects = append(objects, &mcfgv1.ControllerConfig{ObjectMeta: metav1.ObjectMeta{Name: mco.ControllerConfigName}})
	if pending := o.outstanding(objects, false, now); pending != "" {
		t.Errorf("an operator that waits for a pool is waited for: %s", pending)
	}
}

func TestAStepWaitsForTheOperatorsLastPass(t *testing.T) {
	o, now := &operatorProcess{program: program{log: newProgramLog(synclog.Operator())}}, time.Unix(1e9, 0)
	status := &configv1.ClusterOperator{ObjectMeta: metav1.ObjectMeta{Name: mco.ClusterOperatorName}}
	status.Status.Conditions = []configv1.ClusterOperatorStatusCondition{
		{Type: configv1.OperatorAvailable, Status: configv1.ConditionTrue}, {Type: configv1.OperatorDegraded, Status: configv1.ConditionFalse},
	}
	objects := mco.Objects{status}
	o.observe(objects, 0, now)
	for _, line := range []string{"Started", "Finished", "Started"} {
		o.log.tracker.Read(line+` syncing operator "key"`, now.Add(time.Second))
	}
	now = now.Add(time.Minute)
	if o.outstanding(objects, false, now) != "" || o.outstanding(objects, true, now) == "" {
		t.Error("a pass that is under way must hold up a step, and nothing else")
	}
	o.log.tracker.Read(`Finished syncing operator "key"`, now)
	if pending := o.outstanding(objects, true, now.Add(2*synclog.Lag)); pending != "" {
		t.Errorf("an idle operator is waited for: %s", pending)
	}
}
