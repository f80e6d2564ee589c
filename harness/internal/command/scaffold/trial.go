package scaffold

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/command/explain"
	"github.com/mcosim/mcosim/harness/internal/judge/diagnose"
	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/run"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mask"
	"github.com/mcosim/mcosim/internal/mco"
)

// A trial is one run of a case in memory.
type trial struct {
	scenario.Case
	record   *record.Record
	mismatch *result.Mismatch
	causes   []result.Cause
}

func bugOf(s scenario.Scenario) scenario.Case { return s.Case(scenario.BugVariant, "") }

func try(ctx context.Context, c scenario.Case) (trial, error) {
	t := trial{Case: c}
	plan, err := run.PlanOf(c)
	if err != nil {
		return t, err
	}
	if t.record, err = run.Run(ctx, plan, run.InMemory()); err != nil {
		return t, err
	}
	t.mismatch, t.causes, err = diagnose.Install(t.record, t.record.Final, mco.Master)
	return t, err
}

func (t trial) failures() []result.Failure { return expect.Judge(t.Case, t.record) }

func (t trial) meets(expectations []scenario.Expectation) bool {
	t.Expect = expectations
	return len(t.failures()) == 0
}

func (t trial) healthy() bool { return t.meets(healthy()) }

func (t trial) sameAs(other trial) bool {
	return t.healthy() == other.healthy() && t.record.Bootstrap.Error == other.record.Bootstrap.Error &&
		slices.EqualFunc(t.causes, other.causes, func(a, b result.Cause) bool { return a.Path == b.Path && a.Diff == b.Diff })
}

func healthy() []scenario.Expectation { return []scenario.Expectation{{Healthy: true}} }

func degraded(pool string, reason scenario.Pattern) scenario.Expectation {
	return scenario.Expectation{Nodes: &scenario.NodesCheck{Pool: pool, AtLeast: new(1), State: mco.StateDegraded, Reason: reason}}
}

// outcome describes what the model did.
func (t trial) outcome() []scenario.Expectation {
	switch {
	case t.healthy():
		return healthy()
	case t.record.Bootstrap.Error != "":
		return []scenario.Expectation{{BootstrapFails: literal(t.record.Bootstrap.Error)}}
	case len(t.causes) > 0:
		return append([]scenario.Expectation{degraded(mco.Master, "")}, t.drifts(t.causes)...)
	}
	return []scenario.Expectation{{Not: &scenario.Expectation{Healthy: true}}}
}

// observed describes what the evidence shows, in the model's terms where it has
// any. It is nil if the evidence shows neither health nor a failure.
func (t trial) observed(seen *explain.Explanation) []scenario.Expectation {
	if len(seen.Findings) == 0 {
		if seen.Verdict == result.Match {
			return healthy()
		}
		return nil
	}
	switch f := seen.Findings[0]; {
	case f.Kind == explain.Unreconcilable:
		return []scenario.Expectation{{Nodes: &scenario.NodesCheck{AtLeast: new(1), State: mco.StateUnreconcilable}}}
	case f.Kind != explain.InstallDrift && f.Kind != explain.Comparison:
		return []scenario.Expectation{degraded("", literal(f.Reason))}
	case len(f.Causes) > 0:
		return append([]scenario.Expectation{degraded(mco.Master, "")}, t.drifts(f.Causes)...)
	case len(f.Nodes) > 0:
		return append([]scenario.Expectation{degraded(mco.Master, "")}, t.drifts(t.causes)...)
	}
	return nil
}

// drifts expects each cause. The model has fewer files than a real release, so one
// that it lacks is left out if the model shows the same input at work elsewhere.
func (t trial) drifts(causes []result.Cause) []scenario.Expectation {
	var expectations []scenario.Expectation
	for _, cause := range causes {
		check := &scenario.DriftCheck{Path: cause.Path, Input: inputOf(cause)}
		twin := slices.IndexFunc(t.causes, func(c result.Cause) bool { return c.Path == cause.Path })
		switch {
		case twin >= 0:
			check.Diff = sharedLine(cause.Diff, t.causes[twin].Diff)
		case check.Input != "" && slices.ContainsFunc(t.causes, func(c result.Cause) bool { return inputOf(c) == check.Input }):
			continue
		}
		expectations = append(expectations, scenario.Expectation{Drift: check})
	}
	if len(expectations) == 0 {
		return []scenario.Expectation{{Drift: &scenario.DriftCheck{Pool: mco.Master, Input: firstInput(causes)}}}
	}
	return expectations
}

func inputOf(cause result.Cause) string {
	if cause.Input == nil {
		return ""
	}
	return cause.Input.Kind + "/" + cause.Input.Name
}

func firstInput(causes []result.Cause) string {
	if len(causes) == 0 {
		return ""
	}
	return inputOf(causes[0])
}

// sharedLine returns a pattern for the first changed line that both diffs have.
func sharedLine(first, second string) scenario.Pattern {
	others := strings.Split(second, "\n")
	for line := range strings.SplitSeq(first, "\n") {
		if len(line) > 1 && (line[0] == '+' || line[0] == '-') && slices.Contains(others, line) && !mask.Holds(line) {
			return literal(line)
		}
	}
	return ""
}

// Hashes differ in the model, and secrets are masked.
var variable = regexp.MustCompile(`[0-9a-f]{32,}|MASKED-[0-9a-f]{2}`)

// literal returns a pattern for the first line of text.
func literal(text string) scenario.Pattern {
	line, _, _ := strings.Cut(mask.Text(text), "\n")
	return scenario.Pattern(variable.ReplaceAllLiteralString(regexp.QuoteMeta(line), ".+"))
}
