package upstream

import (
	"testing"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/synclog"
)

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
		return o.outstanding(mco.Objects{status}, now)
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
