package run

import (
	"testing"

	configv1 "github.com/openshift/api/config/v1"
)

func TestAnOperatorThatOnlyReportsItsWaitIsNotRestless(t *testing.T) {
	var before, waiting configv1.ClusterOperator
	waiting.Status.Extension.Raw = []byte(`{"lastSyncError":"the pool is not ready"}`)
	degraded := waiting.DeepCopy()
	degraded.Status.Conditions = []configv1.ClusterOperatorStatusCondition{{Type: configv1.OperatorDegraded, Status: configv1.ConditionTrue}}
	if !onlyExtensionChanged(&before, &waiting) {
		t.Error("a new extension counts as a change")
	}
	if onlyExtensionChanged(&before, degraded) || onlyExtensionChanged(nil, &waiting) {
		t.Error("a new condition or a new ClusterOperator does not count as a change")
	}
}
