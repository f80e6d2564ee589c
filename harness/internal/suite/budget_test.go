package suite

import (
	"testing"
	"time"

	"github.com/mcosim/mcosim/harness/internal/infra/nodes"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/must"
)

// Only kind has the controller that gives a budget its status.
func TestABudgetIsNotAwaitedOnEnvtest(t *testing.T) {
	s := must.Get(scenario.Parse("budget.yaml", []byte(`{apiVersion: mcosim/v1, kind: Scenario, name: budget, release: "4.20", requires: kind,
		steps: [apply: [{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: database, namespace: default}, spec: {minAvailable: 1}}]],
		variants: {test: {expect: [healthy]}}}`)))
	// A kept cluster is watched, as one with container nodes or a real build is.
	h := must.Get(Open(t.Context(), Options{Nodes: nodes.Process, Keep: true, Timeout: time.Minute, NoRecords: true}))
	defer h.Close()
	if r, err := h.Run(t.Context(), s.Case("test", "")); err != nil || !r.Passed {
		t.Errorf("got %+v, %v", r.Failures, err)
	}
}
