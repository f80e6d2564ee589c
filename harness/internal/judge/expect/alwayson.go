package expect

import (
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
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

// refusals finds the inputs that a controller still refuses. The machines keep their
// last config and look well, so a mistake in an input would pass for a fix.
func (m *moment) refusals(expected expectations) (failures []result.Failure) {
	for _, controller := range m.Controllers {
		admits := func(e scenario.Expectation) bool {
			return e.Log != nil && scenario.Matches(e.Log.From, controller.Name) &&
				e.Log.Matches.Match(controller.Failure) && m.checkLog(e.Log).holds
		}
		isProducer := slices.Contains(m.producers, controller.Name) || slices.Contains(mco.Producers(), controller.Name)
		if controller.Failure != "" && isProducer && !expected.include(admits) {
			failures = append(failures, result.Failure{Wanted: "producer " + controller.Name + " to succeed", Got: controller.Failure})
		}
	}
	admitted := expected.include(func(e scenario.Expectation) bool {
		return e.Healthy || e.Nodes == nil && strings.Contains(describe(e), "Degraded")
	})
	for _, pool := range mco.All[*mcfgv1.MachineConfigPool](m.Objects) {
		refused := m.checkPool(&scenario.PoolCheck{Name: pool.Name, Conditions: map[string]scenario.ConditionCheck{"RenderDegraded": {Status: "True"}}})
		if refused.holds && !admitted {
			failures = append(failures, result.Failure{Wanted: "the controller to accept the configs of pool " + pool.Name, Got: refused.got})
		}
	}
	return failures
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
