package upstream

import (
	"testing"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mcosim/mcosim/internal/mco"
)

func TestAnOperatorGetsItsPassesToRecoverFromALateFailure(t *testing.T) {
	o, passes, now := &operatorProcess{}, workItem{running: 1}, time.Unix(1e9, 0)
	// pass ends one with this outcome, begins the next, and returns what is still waited for.
	pass := func(degraded configv1.ConditionStatus) string {
		status := &configv1.ClusterOperator{ObjectMeta: metav1.ObjectMeta{Name: mco.ClusterOperatorName}}
		status.Status.Conditions = []configv1.ClusterOperatorStatusCondition{
			{Type: configv1.OperatorAvailable, Status: configv1.ConditionTrue}, {Type: configv1.OperatorDegraded, Status: degraded},
		}
		now = now.Add(time.Second)
		o.observe(mco.Objects{status}, now)
		passes.completed, passes.began = append(passes.completed, passes.began), now.Add(time.Millisecond)
		return o.outstanding(mco.Objects{status}, passes, now)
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
