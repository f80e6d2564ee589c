// Package expect holds a record against a case's expectations.
package expect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mask"
)

// Judge returns the expectations of c that the record does not meet, masked.
func Judge(c scenario.Case, rec *record.Record) []result.Failure {
	var failures []result.Failure
	for _, mishap := range rec.Mishaps {
		failures = append(failures, result.Failure(mishap))
	}
	checkpoints := rec.Checkpoints
	for _, step := range c.Steps {
		switch {
		case step.Expect == nil:
		case len(checkpoints) > 0:
			failures = append(failures, newMoment(rec, checkpoints[0]).judge(step.Position, step.Expect, c.Platform)...)
			checkpoints = checkpoints[1:]
		case len(rec.Mishaps) == 0:
			failures = append(failures, result.Failure{Where: step.Where(), Wanted: "this step to be reached", Got: "bootstrap failed: " + rec.Bootstrap.Error})
		}
	}
	endIsJudged := len(c.Expect) == 0 && len(c.Steps) > 0 && c.Steps[len(c.Steps)-1].Expect != nil
	if !endIsJudged {
		failures = append(failures, newMoment(rec, rec.Final).judge(c.Position, c.Expect, c.Platform)...)
	}
	for i, f := range failures {
		failures[i].Wanted, failures[i].Got = mask.Text(f.Wanted), mask.Text(f.Got)
	}
	return failures
}

// Classify says whether a run shows the failure that its scenario's bug variant
// describes, or else is healthy, or else is unwell in the way that the case
// expects. The bug comes first, since a silent one leaves a healthy cluster.
func Classify(c scenario.Case, rec *record.Record) result.Outcome {
	end := newMoment(rec, rec.Final)
	signature := c.Source.Variants[scenario.BugVariant].Expect
	telling := slices.ContainsFunc(signature, func(e scenario.Expectation) bool { return !e.Healthy && e.AppliesOn(c.Platform) })
	switch {
	case telling && len(end.judge(c.Position, signature, c.Platform)) == 0:
		return result.Reproduces
	case end.healthy().holds:
		return result.Healthy
	case len(Judge(c, rec)) == 0:
		return result.Reproduces
	}
	return result.SomethingElse
}

// verdict is whether a check holds, and what it saw.
type verdict struct {
	holds bool
	got   string
	// moot says that the check could not be made, so neither it nor its opposite holds.
	moot bool
}

func moot(format string, args ...any) verdict {
	return verdict{got: fmt.Sprintf(format, args...), moot: true}
}

func holdsIf(holds bool, format string, args ...any) verdict {
	return verdict{holds: holds, got: fmt.Sprintf(format, args...)}
}

// all holds if every part does. It tells of those that do not, or else of all.
func all(parts []verdict) verdict {
	failed := slices.DeleteFunc(slices.Clone(parts), func(v verdict) bool { return v.holds })
	if len(failed) > 0 {
		parts = failed
	}
	got := make([]string, len(parts))
	for i, part := range parts {
		got[i] = part.got
	}
	return verdict{holds: len(failed) == 0, got: strings.Join(got, "; ")}
}

func (m *moment) judge(block scenario.Position, expectations []scenario.Expectation, platform string) []result.Failure {
	expectations = slices.DeleteFunc(slices.Clone(expectations), func(e scenario.Expectation) bool { return !e.AppliesOn(platform) })
	var failures []result.Failure
	for _, e := range expectations {
		if v := m.check(e); !v.holds {
			failures = append(failures, result.Failure{Where: e.Where(), Wanted: describe(e), Got: v.got})
		}
	}
	if slices.ContainsFunc(expectations, func(e scenario.Expectation) bool { return e.Healthy }) {
		return failures // which covers the rest
	}
	for _, f := range m.alwaysOn(expectations) {
		f.Where = block.Where()
		failures = append(failures, f)
	}
	return failures
}

// alwaysOn finds what fails a case unless one of its expectations asks for it.
func (m *moment) alwaysOn(expectations []scenario.Expectation) []result.Failure {
	var failures []result.Failure
	expects := func(is func(scenario.Expectation) bool) bool { return slices.ContainsFunc(expectations, is) }
	if refusal := m.record.Bootstrap.Error; refusal != "" && !expects(func(e scenario.Expectation) bool { return e.BootstrapFails != "" }) {
		failures = append(failures, result.Failure{Wanted: "bootstrap to render", Got: refusal})
	}
	if settled := m.settled(); !settled.holds && !expects(func(e scenario.Expectation) bool { return e.Settles != nil }) {
		failures = append(failures, result.Failure{Wanted: "the cluster to settle", Got: settled.got})
	}
	for _, n := range m.nodes() {
		how := m.divergence(n)
		expected := func(e scenario.Expectation) bool {
			return e.Nodes != nil && e.Nodes.Diverged != "" && n.selectedBy(e.Nodes) && e.Nodes.Diverged.Match(how)
		}
		if how != "" && !expects(expected) {
			failures = append(failures, result.Failure{Wanted: n.name + ", which says Done, to match its config", Got: how})
		}
	}
	return failures
}

func (m *moment) check(e scenario.Expectation) verdict {
	switch {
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
	case e.BootstrapFails != "":
		refusal := m.record.Bootstrap.Error
		return holdsIf(refusal != "" && e.BootstrapFails.Match(refusal), "bootstrap's error is %q", refusal)
	case e.Not != nil:
		return opposite(m.check(*e.Not))
	case e.Never != nil:
		return opposite(m.once(*e.Never))
	case e.Once != nil:
		return m.once(*e.Once)
	}
	return verdict{got: "an empty expectation"}
}

func opposite(v verdict) verdict {
	v.holds = !v.holds && !v.moot
	return v
}

// describe is the expectation as its author wrote it, on one line.
func describe(e scenario.Expectation) string {
	if e.Healthy {
		return "healthy"
	}
	return scenario.OneLine(e)
}
