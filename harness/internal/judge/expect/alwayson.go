package expect

import (
	"fmt"
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/render"
)

// This file has the checks that are always on: they fail a case unless it expects the fault.

type expectations []scenario.Expectation

func (es expectations) include(is func(scenario.Expectation) bool) bool {
	return slices.ContainsFunc(es, is)
}

// clusterFaults returns the faults that are not expected: a failed bootstrap, a cluster that
// never settles, and a node that says Done but differs from its config.
func (m *moment) clusterFaults(expected expectations) (failures []result.Failure) {
	if expected.include(func(e scenario.Expectation) bool { return e.Healthy }) {
		return nil // healthy has reported them
	}
	refusal := m.record.Bootstrap.Error
	if refusal != "" && !expected.include(func(e scenario.Expectation) bool { return e.BootstrapFails != "" }) {
		failures = append(failures, result.Failure{Wanted: "bootstrap to render", Got: refusal})
	}
	if settled := m.settled(); !settled.holds && !expected.include(func(e scenario.Expectation) bool { return e.Settles != nil }) {
		failures = append(failures, result.Failure{Wanted: "the cluster to settle", Got: settled.got})
	}
	for _, n := range m.nodes() {
		how := m.divergence(n)
		admits := func(e scenario.Expectation) bool {
			return e.Nodes != nil && e.Nodes.Diverged != "" && n.selectedBy(e.Nodes) && e.Nodes.Diverged.Match(how)
		}
		if how != "" && !expected.include(admits) {
			failures = append(failures, result.Failure{Wanted: n.name + ", which says Done, to match its config", Got: how})
		}
	}
	return failures
}

// producerFaults finds the scenario's own producers that do nothing. A cluster
// is healthy without them, so a mistake in one would pass for a fix.
func (m *moment) producerFaults(expected expectations) (failures []result.Failure) {
	for _, controller := range m.Controllers {
		admits := func(e scenario.Expectation) bool {
			return e.Log != nil && scenario.Matches(e.Log.From, controller.Name) &&
				e.Log.Matches.Match(controller.Failure) && m.checkLog(e.Log).holds
		}
		if controller.Failure != "" && slices.Contains(m.producers, controller.Name) && !expected.include(admits) {
			failures = append(failures, result.Failure{Wanted: "producer " + controller.Name + " to succeed", Got: controller.Failure})
		}
	}
	for _, config := range m.producedConfigs() {
		ref := mco.RefOf(config)
		admits := func(e scenario.Expectation) bool { return e.Object != nil && string(e.Object.Name) == ref.String() }
		if !m.everSelected(config) && !expected.include(admits) {
			failures = append(failures, result.Failure{
				Wanted: "a pool to select " + ref.String() + ", which a producer wrote",
				Got:    fmt.Sprintf("none selects the labels %v", config.Labels),
			})
		}
	}
	return failures
}

// producedConfigs returns the MachineConfigs that a custom producer may have written, on either side.
func (m *moment) producedConfigs() []*mcfgv1.MachineConfig {
	if len(m.producers) == 0 {
		return nil
	}
	var produced mco.Objects
	for _, config := range m.record.Bootstrap.Sources {
		if m.record.Bootstrap.Inputs.Get(mco.RefOf(config)) == nil {
			produced = append(produced, config)
		}
	}
	for _, entry := range m.past() {
		if entry.Type == record.Change && entry.After != nil && slices.Contains(m.producers, entry.Actor) {
			produced = append(produced, entry.After)
		}
	}
	return slices.CompactFunc(mco.All[*mcfgv1.MachineConfig](produced), func(a, b *mcfgv1.MachineConfig) bool { return a.Name == b.Name })
}

func (m *moment) everSelected(config *mcfgv1.MachineConfig) bool {
	return slices.ContainsFunc(m.record.Timeline, func(entry record.Entry) bool {
		pool, ok := entry.After.(*mcfgv1.MachineConfigPool)
		if !ok {
			return false
		}
		selected, _ := render.Select(pool, []*mcfgv1.MachineConfig{config}) // a bad selector selects nothing
		return len(selected) > 0
	})
}

// installDrift returns a failure for each pool whose machines booted with a config that the cluster never rendered.
func (m *moment) installDrift() (failures []result.Failure) {
	for _, pool := range []string{mco.Master, mco.Worker} {
		served := m.record.Bootstrap.Rendered[pool]
		if served == nil || m.record.EverHad(served.Name, m.State) || pool != mco.Master && !m.everRan(served.Name) {
			continue
		}
		got := m.checkDrift(&scenario.DriftCheck{Pool: pool}).got
		failures = append(failures, result.Failure{Wanted: "a fixed install not to drift", Got: got})
	}
	return failures
}

// everRan reports whether a Node ever had a config as its current one.
func (m *moment) everRan(config string) bool {
	return slices.ContainsFunc(m.past(), func(entry record.Entry) bool {
		return entry.After != nil && entry.After.GetAnnotations()[mco.CurrentConfig] == config
	})
}
