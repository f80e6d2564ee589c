package expect

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/harness/internal/judge/diagnose"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/prose"
)

// Invariant names something that must hold of any run whose faults have stopped.
type Invariant string

// The invariants.
const (
	// MastersConfigExists wants the cluster to render the config that its masters booted with.
	MastersConfigExists Invariant = "masters-config-exists"
	// DoneMatchesConfig wants a node that says Done to match its config in files and arguments.
	DoneMatchesConfig Invariant = "done-matches-config"
	// MaxUnavailableHolds wants no pool ever to have more nodes cordoned than it allows.
	MaxUnavailableHolds Invariant = "max-unavailable-holds"
	// PoolsConverge wants every pool to end Updated, paused, or Degraded with a message.
	PoolsConverge Invariant = "pools-converge"
)

// Violation is one way in which a run broke an invariant.
type Violation struct {
	Invariant Invariant
	// Symptom has no names in it, so that it is the same in runs that fail alike.
	Symptom string
	// Detail is what was seen in this run.
	Detail string
	Causes []result.Cause
	// Expect is what a scenario of this run must expect in order to pass: this failure, and any that fails a case by itself.
	Expect []scenario.Expectation
}

// Violations holds a record against the invariants. It returns each symptom once.
func Violations(rec *record.Record) ([]Violation, error) {
	end := newMoment(rec, rec.Final)
	missing, err := end.missingMastersConfig()
	if err != nil {
		return nil, err
	}
	diverged, admissions := end.divergedNodes()
	if len(end.Busy) > 0 {
		admissions = append(admissions, scenario.Expectation{Settles: new(false)})
	}
	var violations []Violation
	for _, v := range slices.Concat(missing, diverged, end.poolsOverLimit(), end.stalledPools()) {
		if !slices.ContainsFunc(violations, v.Like) {
			v.Expect = slices.Concat(v.Expect, admissions)
			violations = append(violations, v)
		}
	}
	return violations, nil
}

// Like reports whether two violations have the same symptom.
func (v Violation) Like(other Violation) bool {
	return v.Invariant == other.Invariant && v.Symptom == other.Symptom
}

func literally(text string) scenario.Pattern { return scenario.Pattern(regexp.QuoteMeta(text)) }

func (m *moment) missingMastersConfig() ([]Violation, error) {
	if refusal := m.record.Bootstrap.Error; refusal != "" {
		return []Violation{{
			Invariant: MastersConfigExists,
			Symptom:   "bootstrap renders nothing",
			Detail:    "bootstrap failed: " + refusal,
			Expect:    []scenario.Expectation{{BootstrapFails: literally(refusal)}},
		}}, nil
	}
	mismatch, causes, err := diagnose.Install(m.record, m.State, mco.Master)
	if mismatch == nil || err != nil {
		return nil, err
	}
	v := Violation{
		Invariant: MastersConfigExists,
		Symptom:   "the cluster never renders the config that the masters booted with",
		Detail:    fmt.Sprintf("the masters booted with %s, the cluster rendered %s", mismatch.Bootstrap, cmp.Or(mismatch.Cluster, "nothing")),
		Causes:    causes,
	}
	for _, cause := range causes {
		check := &scenario.DriftCheck{Path: cause.Path, Change: cause.Change}
		if cause.Input != nil && cause.Input.Name != "" {
			check.Input = cause.Input.Kind + "/" + cause.Input.Name
		}
		v.Expect = append(v.Expect, scenario.Expectation{Drift: check})
	}
	if stuck := (&scenario.NodesCheck{Pool: mco.Master, State: mco.StateDegraded}); m.checkNodes(stuck).holds {
		v.Expect = append(v.Expect, scenario.Expectation{Nodes: stuck})
	}
	return []Violation{v}, nil
}

// divergedNodes finds the nodes that say Done but differ from their config, with an expectation for each.
func (m *moment) divergedNodes() (violations []Violation, expectations []scenario.Expectation) {
	for _, n := range m.nodes() {
		found := m.audit(n)
		if len(found) == 0 {
			continue
		}
		v := Violation{
			Invariant: DoneMatchesConfig,
			Symptom:   "a node says Done, but " + symptomOf(found[0]),
			Detail:    n.name + " says Done, but " + prose.Abridge(machine.Texts(found), shown),
		}
		for _, disagreement := range found {
			v.Causes = append(v.Causes, diagnose.OnDisk(disagreement))
		}
		violations = append(violations, v)
		check := &scenario.NodesCheck{Name: n.name, State: mco.StateDone, Diverged: literally(found[0].Text)}
		expectations = append(expectations, scenario.Expectation{Nodes: check})
	}
	return violations, expectations
}

func symptomOf(d machine.Disagreement) string {
	switch {
	case d.Fault == machine.Reordered:
		return "its kernel arguments are reordered"
	case d.Part == machine.PartSSHKey:
		return "an SSH key " + string(d.Fault)
	case d.Part == machine.PartOSImage:
		return "it runs another OS image"
	case d.Part == machine.PartConfig:
		return "its config cannot be read"
	}
	return fmt.Sprintf("a %s %s", d.Part, d.Fault)
}

// stalledPools finds the pools that are short of their target, though neither paused nor Degraded with a message.
func (m *moment) stalledPools() []Violation {
	if settled := m.settled(); !settled.holds {
		return []Violation{{Invariant: PoolsConverge, Symptom: "the cluster never comes to rest", Detail: settled.got}}
	}
	var violations []Violation
	pools := mco.All[*mcfgv1.MachineConfigPool](m.Objects)
	for _, pool := range pools {
		if pool.Spec.Paused || degradedWithReason(pool) {
			continue
		}
		evidence, detail := m.nodeBehind(pool, pools)
		if evidence == nil && mco.PoolIs(pool, mcfgv1.MachineConfigPoolUpdated) {
			continue
		}
		v := Violation{Invariant: PoolsConverge, Symptom: "a pool stops short of its target and does not say why", Expect: evidence}
		v.Detail = "pool " + pool.Name + " is neither paused nor Degraded, but " + cmp.Or(detail, "it is not Updated")
		for _, condition := range []mcfgv1.MachineConfigPoolConditionType{mcfgv1.MachineConfigPoolUpdated, mcfgv1.MachineConfigPoolDegraded} {
			conditions := map[string]scenario.ConditionCheck{string(condition): {Status: "True"}}
			check := scenario.Expectation{Pool: &scenario.PoolCheck{Name: pool.Name, Conditions: conditions}}
			if m.check(check).opposite().holds {
				v.Expect = append(v.Expect, scenario.Expectation{Not: &check})
			}
		}
		violations = append(violations, v)
	}
	return violations
}

// nodeBehind describes one of a pool's nodes that is not Done and uncordoned on the target, if there is one.
func (m *moment) nodeBehind(pool *mcfgv1.MachineConfigPool, pools []*mcfgv1.MachineConfigPool) (evidence []scenario.Expectation, detail string) {
	for _, n := range m.nodes() {
		state, onTarget := n.Annotations[mco.State], n.Annotations[mco.CurrentConfig] == pool.Spec.Configuration.Name
		if !n.joined() || ownerOf(n.Node, pools) != pool || onTarget && state == mco.StateDone && !n.Spec.Unschedulable {
			continue
		}
		check := &scenario.NodesCheck{Name: n.name, State: state, Updated: new(m.onTarget(n)), Cordoned: new(n.Spec.Unschedulable)}
		// A cordoned node is what keeps the others waiting.
		if evidence == nil || n.Spec.Unschedulable {
			evidence = []scenario.Expectation{{Nodes: check}}
			detail = fmt.Sprintf("%s is %s (on target: %t, cordoned: %t)", n.name, cmp.Or(state, "silent"), onTarget, n.Spec.Unschedulable)
		}
	}
	return evidence, detail
}

func degradedWithReason(pool *mcfgv1.MachineConfigPool) bool {
	return slices.ContainsFunc(pool.Status.Conditions, func(c mcfgv1.MachineConfigPoolCondition) bool {
		blames := c.Type == mcfgv1.MachineConfigPoolNodeDegraded || c.Type == mcfgv1.MachineConfigPoolRenderDegraded
		return blames && c.Status == "True" && c.Reason+c.Message != ""
	})
}
