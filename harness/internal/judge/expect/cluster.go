package expect

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/judge/diagnose"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/prose"
)

func (m *moment) checkPool(check *scenario.PoolCheck) verdict {
	pool := mco.Find[*mcfgv1.MachineConfigPool](m.Objects, check.Name)
	if pool == nil {
		ref := mco.Ref{Kind: mco.KindOf(pool), ObjectKey: client.ObjectKey{Name: check.Name}}
		return verdict{moot: !m.existed[ref], got: "there is no pool " + check.Name}
	}
	var conditions []result.Condition
	for _, c := range pool.Status.Conditions {
		conditions = append(conditions, result.Condition{Type: string(c.Type), Status: string(c.Status), Reason: c.Reason, Message: c.Message})
	}
	parts := matchConditions(conditions, check.Conditions)
	count := func(want *int, got int, what string) {
		if want != nil {
			parts = append(parts, holdsIf(got == *want, "%d %s", got, what))
		}
	}
	count(check.Machines, int(pool.Status.MachineCount), "machines")
	count(check.Updated, int(pool.Status.UpdatedMachineCount), "updated")
	count(check.Degraded, int(pool.Status.DegradedMachineCount), "degraded")
	if check.Renders != nil {
		count(check.Renders, len(m.record.Targets(pool.Name, m.State)), "renders")
	}
	return all(parts).prefixed("pool " + pool.Name + " has ")
}

// OperatorConditions returns the ClusterOperator's conditions.
func OperatorConditions(objects mco.Objects) []result.Condition {
	conditions := []result.Condition{}
	if operator := mco.Find[*configv1.ClusterOperator](objects, mco.ClusterOperatorName); operator != nil {
		for _, c := range operator.Status.Conditions {
			conditions = append(conditions, result.Condition{Type: string(c.Type), Status: string(c.Status), Reason: c.Reason, Message: c.Message})
		}
	}
	return conditions
}

func (m *moment) checkOperator(checks map[string]scenario.ConditionCheck) verdict {
	return all(matchConditions(OperatorConditions(m.Objects), checks)).prefixed("the operator has ")
}

func matchConditions(conditions []result.Condition, checks map[string]scenario.ConditionCheck) []verdict {
	var parts []verdict
	for _, name := range slices.Sorted(maps.Keys(checks)) {
		i := slices.IndexFunc(conditions, func(c result.Condition) bool { return c.Type == name })
		if i < 0 {
			parts = append(parts, moot("no condition %s", name))
			continue
		}
		got, want := conditions[i], checks[name]
		holds := (want.Status == "" || got.Status == want.Status) && want.Reason.Match(got.Reason) && want.Message.Match(got.Message)
		text := name + "=" + got.Status
		if got.Reason+got.Message != "" {
			text += " (" + strings.Trim(got.Reason+": "+got.Message, ": ") + ")"
		}
		parts = append(parts, verdict{holds: holds, got: text})
	}
	return parts
}

func (m *moment) checkDrift(check *scenario.DriftCheck) verdict {
	pool := cmp.Or(check.Pool, mco.Master)
	if m.record.Bootstrap.Rendered[pool] == nil {
		return moot("bootstrap rendered no pool %s", pool)
	}
	mismatch, causes, err := diagnose.Install(m.record, m.State, pool)
	if err != nil {
		return moot("no diagnosis: %v", err)
	}
	if mismatch == nil {
		return holdsIf(false, "no drift in pool %s", pool)
	}
	if mismatch.Cluster == "" {
		return moot("the cluster rendered nothing for pool %s", pool)
	}
	var seen []string
	for _, cause := range causes {
		input := ""
		if cause.Input != nil {
			input = cause.Input.Kind + "/" + cause.Input.Name
		}
		text := cause.Path + " (" + string(cause.Change) + ", from " + cause.MachineConfig + ", input " + cmp.Or(input, "unknown") + ")"
		if cmp.Or(check.Path, cause.Path) == cause.Path && cmp.Or(check.Change, cause.Change) == cause.Change &&
			cmp.Or(check.Input, input) == input && cause.DiffMatches(check.Diff.Match) && check.MachineConfig.Match(cause.MachineConfig) {
			return verdict{holds: true, got: "drift in " + text}
		}
		if check.Diff != "" && check.Path == cause.Path {
			text += " with\n" + cause.Diff
		}
		seen = append(seen, text)
	}
	return verdict{holds: false, got: "drift in " + prose.Abridge(seen, shown)}
}
