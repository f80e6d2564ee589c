// Package expect holds a record against a case's expectations.
package expect

import (
	"cmp"
	"slices"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
)

// Judge returns the expectations of c that the record does not meet.
func Judge(c scenario.Case, rec *record.Record) []result.Failure {
	var failures []result.Failure
	end := momentOf(c, rec, rec.Final)
	for _, mishap := range rec.Mishaps {
		failures = append(failures, end.withEvidence(result.Failure{Where: mishap.Where, Wanted: mishap.Wanted, Got: mishap.Got}, verdict{}))
	}
	checkpoints := rec.Checkpoints
	for _, step := range c.Steps {
		switch {
		case step.Expect == nil:
		case len(checkpoints) > 0:
			failures = append(failures, momentOf(c, rec, checkpoints[0]).judge(step.Position, step.Expect, c.Platform)...)
			checkpoints = checkpoints[1:]
		case len(rec.Mishaps) == 0:
			got := "bootstrap failed: " + rec.Bootstrap.Error
			failures = append(failures, result.Failure{Where: step.Where(), Wanted: "this step to be reached", Got: got})
		}
	}
	if last := len(c.Steps) - 1; len(c.Expect) > 0 || last < 0 || c.Steps[last].Expect == nil {
		failures = append(failures, end.judge(c.Position, c.Expect, c.Platform)...)
	} else if len(failures) == 0 {
		// A last expect step stands for the variant's expect, so it must still hold at rest.
		for _, failure := range end.judge(c.Steps[last].Position, c.Steps[last].Expect, c.Platform) {
			failure.Got = "once the cluster had come to rest, " + failure.Got
			failures = append(failures, failure)
		}
	}
	if rec.InPassing != "" {
		failures = append(failures, result.Failure{
			Where: c.Where(), Wanted: "the same config from both sides",
			Got: "the cluster rendered bootstrap's config only in passing, before its producers had finished; that race is likelier on a busy host",
		})
	}
	if c.Role.ShowsFix() {
		failures = append(failures, at(c.Position, end.installDrift())...)
	}
	return failures
}

// Classify says whether a run shows the failure that its scenario's bug variant
// describes, or else is healthy, or else is unwell in the way that the case
// expects. The bug comes first, since a silent one leaves a healthy cluster.
func Classify(c scenario.Case, rec *record.Record) result.Outcome {
	end := momentOf(c, rec, rec.Final)
	switch {
	case end.showsSignature(c):
		return result.Reproduces
	case end.healthy().holds && rec.InPassing == "":
		return result.Healthy
	case !c.Role.ShowsFix() && len(Judge(c, rec)) == 0:
		return result.Reproduces
	}
	return result.SomethingElse
}

func (m *moment) judge(block scenario.Position, expected expectations, platform string) []result.Failure {
	expected = expected.on(platform)
	var failures []result.Failure
	for _, e := range expected {
		v := m.check(e)
		if v.holds {
			v = cmp.Or(m.idleField(e), v)
		}
		if v.moot {
			v = v.prefixed("the check cannot be made: ")
		}
		if !v.holds {
			failures = append(failures, m.withEvidence(result.Failure{Where: e.Where(), Wanted: describe(e), Got: v.got}, v))
		}
	}
	for _, failure := range at(block, slices.Concat(m.clusterFaults(expected), m.refusals(expected))) {
		failures = append(failures, m.withEvidence(failure, verdict{}))
	}
	return failures
}

func at(position scenario.Position, failures []result.Failure) []result.Failure {
	for i := range failures {
		failures[i].Where = position.Where()
	}
	return failures
}

func (m *moment) check(e scenario.Expectation) verdict {
	switch {
	case e.Since != "":
		return m.checkSince(e)
	case e.Healthy:
		return m.healthy()
	case e.Settles != nil:
		settled := m.settled()
		return verdict{holds: settled.holds == *e.Settles, got: settled.got}
	case e.Nodes != nil:
		return m.checkNodes(e.Nodes)
	case e.Pool != nil:
		return m.checkPool(e.Pool)
	case e.Operator != nil:
		return m.checkOperator(e.Operator)
	case e.Drift != nil:
		return m.checkDrift(e.Drift)
	case e.Object != nil:
		return m.checkObject(e.Object)
	case e.Log != nil:
		return m.checkLog(e.Log)
	case e.Requests != nil:
		return m.checkRequests(e.Requests)
	case e.BootstrapFails != "":
		refusal := m.record.Bootstrap.Error
		return holdsIf(refusal != "" && e.BootstrapFails.Match(refusal), "bootstrap's error is %q", refusal)
	case e.Not != nil:
		return m.check(*e.Not).opposite()
	case e.Never != nil:
		return m.once(*e.Never).opposite()
	case e.Once != nil:
		return m.once(*e.Once)
	}
	return moot("the expectation is empty")
}

// describe is the expectation as its author wrote it, on one line.
func describe(e scenario.Expectation) string {
	if e.Healthy {
		return "healthy"
	}
	return scenario.OneLine(e)
}
