package expect

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
)

// moment is one state of a recorded run, with all that led to it.
type moment struct {
	record *record.Record
	record.State
	// onPath marks a past state that `once` or `never` looks at. Only its API objects are known.
	onPath bool
	// configs has every MachineConfig there has been: a node may be on a deleted one.
	configs map[string]*mcfgv1.MachineConfig
	// existed has every object that there has been.
	existed map[mco.Ref]bool
	// labelled has each Node as it was after each change of its labels, in the whole run.
	labelled []*corev1.Node
	// producers names the scenario's custom producers.
	producers []string
	// from is the entry after the step that a check looks back to, or 0.
	// writtenSince is nil unless there is such a step.
	from         int
	writtenSince map[client.Object]bool
}

func newMoment(rec *record.Record, state record.State) *moment {
	m := &moment{record: rec, State: state, configs: map[string]*mcfgv1.MachineConfig{}, existed: map[mco.Ref]bool{}}
	for _, config := range rec.Bootstrap.Rendered {
		m.configs[config.Name] = config
	}
	for _, entry := range m.past() {
		if config, ok := entry.After.(*mcfgv1.MachineConfig); ok {
			m.configs[config.Name] = config
		}
		if entry.Before == nil && entry.After != nil {
			m.existed[mco.RefOf(entry.After)] = true
		}
	}
	for _, entry := range rec.Timeline {
		if node, ok := entry.After.(*corev1.Node); ok && (entry.Before == nil || !maps.Equal(entry.Before.GetLabels(), node.Labels)) {
			m.labelled = append(m.labelled, node)
		}
	}
	return m
}

// momentOf is newMoment for a run of a known case.
func momentOf(c scenario.Case, rec *record.Record, state record.State) *moment {
	m := newMoment(rec, state)
	for _, producer := range c.Extras.Producers {
		m.producers = append(m.producers, producer.Name)
	}
	return m
}

func (m *moment) past() []record.Entry { return m.record.Timeline[:m.Entries] }

// checkSince makes a check that looks back only to a named step.
func (m *moment) checkSince(e scenario.Expectation) verdict {
	step := slices.IndexFunc(m.past(), func(entry record.Entry) bool { return entry.Name == e.Since })
	if step < 0 {
		return moot("the step %s has not been carried out", e.Since)
	}
	later := *m
	later.from, later.writtenSince, e.Since = step+1, map[client.Object]bool{}, ""
	for _, entry := range m.past()[later.from:] {
		later.writtenSince[entry.After] = true
	}
	v := later.check(e)
	v.since = later.from
	return v
}

// once replays the changes that led to m and looks for a state in which e holds.
func (m *moment) once(e scenario.Expectation) verdict {
	earlier := &moment{record: m.record, onPath: true, existed: map[mco.Ref]bool{}, labelled: m.labelled, producers: m.producers, writtenSince: m.writtenSince}
	// A check that could be made at no moment says nothing about the path.
	last := moot("nothing has happened")
	for i, entry := range m.past() {
		earlier.Entries = i + 1
		// The state in which the step began counts too.
		if entry.Type != record.Change && earlier.Entries != m.from {
			continue
		}
		earlier.Objects = slices.DeleteFunc(earlier.Objects, func(object client.Object) bool { return object == entry.Before })
		if entry.After != nil {
			earlier.Objects = append(earlier.Objects, entry.After)
			earlier.existed[mco.RefOf(entry.After)] = true
		}
		if earlier.Entries < m.from {
			continue
		}
		switch v := earlier.check(e); {
		case v.holds:
			return verdict{holds: true, got: fmt.Sprintf("at %s, %s", entry.At, v.got), seenAt: earlier.Entries}
		case !v.moot:
			last = verdict{got: "it held at no moment"}
		case last.moot:
			last = v
		}
	}
	return last
}

func (m *moment) settled() verdict {
	if len(m.Busy) == 0 {
		return verdict{holds: true, got: "the cluster settled"}
	}
	return verdict{holds: false, got: "the cluster did not settle: " + strings.Join(m.Busy, ", ")}
}

func (m *moment) healthy() verdict {
	if refusal := m.record.Bootstrap.Error; refusal != "" {
		return verdict{holds: false, got: "bootstrap failed: " + refusal}
	}
	is := func(status string) scenario.ConditionCheck { return scenario.ConditionCheck{Status: status} }
	var parts []verdict
	pools := []string{mco.Master, mco.Worker}
	for _, pool := range mco.All[*mcfgv1.MachineConfigPool](m.Objects) {
		pools = append(pools, pool.Name)
	}
	for _, pool := range slices.Compact(slices.Sorted(slices.Values(pools))) {
		conditions := map[string]scenario.ConditionCheck{"Updated": is("True"), "Degraded": is("False")}
		parts = append(parts, m.checkPool(&scenario.PoolCheck{Name: pool, Conditions: conditions}))
	}
	parts = append(parts, m.settled(), m.checkOperator(map[string]scenario.ConditionCheck{"Available": is("True"), "Degraded": is("False")}))

	var unwell findings
	for _, n := range m.nodes() {
		if v := all(m.matchNode(n, &scenario.NodesCheck{State: mco.StateDone})); !v.holds {
			unwell.add(n.name, ": "+v.got)
		} else if how := m.divergence(n); how != "" {
			unwell.add(n.name, " says Done, but "+how)
		}
	}
	if v := all(append(parts, verdict{holds: unwell.texts == nil, got: unwell.String()})); !v.holds {
		return verdict{holds: false, got: v.got} // a pool or a condition that is missing is unhealthy, not moot
	}
	return verdict{holds: true, got: "the cluster is healthy"}
}
