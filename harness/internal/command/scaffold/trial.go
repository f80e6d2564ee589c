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
	record *record.Record
	// causes are those of the drift of pool.
	pool   string
	causes []result.Cause
}

func bugOf(s scenario.Scenario) scenario.Case { return s.Case(scenario.BugVariant, "") }

func try(ctx context.Context, c scenario.Case, pool string) (trial, error) {
	t := trial{Case: c, pool: pool}
	plan, err := run.PlanOf(c)
	if err != nil {
		return t, err
	}
	if t.record, err = run.Run(ctx, plan, run.InMemory()); err != nil {
		return t, err
	}
	_, t.causes, err = diagnose.Install(t.record, t.record.Final, pool)
	return t, err
}

func (t trial) failures() []result.Failure { return expect.Failures(t.Case, t.record) }

func (t trial) meets(expectations []scenario.Expectation) bool {
	t.Expect = expectations
	return len(expect.Judge(t.Case, t.record)) == 0
}

func (t trial) healthy() bool { return t.meets(healthy()) }

func (t trial) sameAs(other trial) bool {
	return t.healthy() == other.healthy() && t.record.Bootstrap.Error == other.record.Bootstrap.Error &&
		slices.EqualFunc(t.causes, other.causes, func(a, b result.Cause) bool { return a.Path == b.Path && a.Diff == b.Diff })
}

func healthy() []scenario.Expectation { return []scenario.Expectation{{Healthy: true}} }

func unhealthy() []scenario.Expectation { return []scenario.Expectation{{Not: &healthy()[0]}} }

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
		return t.drifted(t.causes)
	}
	return unhealthy()
}

// observed describes evidence that has no lines of an install drift. It is nil if
// the evidence shows neither health nor a failure.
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
	case f.Kind == explain.DiskDrift && len(f.Disagreements) > 0:
		return []scenario.Expectation{{Nodes: &scenario.NodesCheck{AtLeast: new(1), State: mco.StateDone, Diverged: literal(f.Disagreements[0])}}}
	case f.Kind.IsSymptom():
		return unhealthy()
	case !isDrift(f):
		return []scenario.Expectation{degraded("", literal(f.Reason))}
	case len(f.Nodes) > 0 || f.Reason != "":
		return t.drifted(t.causes)
	}
	return nil
}

// shows reports whether the trial differs in the lines of the causes, and in no others. The
// model has fewer files than a real release, so it may have the same lines in fewer places.
func (t trial) shows(causes []result.Cause) bool {
	covers := func(some, others []result.Cause) bool {
		return !slices.ContainsFunc(some, func(c result.Cause) bool { return !slices.ContainsFunc(others, sameLines(c)) })
	}
	return covers(causes, t.causes) && covers(t.causes, causes) && slices.ContainsFunc(causes, func(c result.Cause) bool { return t.twin(c) != nil })
}

func sameLines(a result.Cause) func(result.Cause) bool {
	return func(b result.Cause) bool {
		if isWithheld(a) || isWithheld(b) {
			return a.Path == b.Path
		}
		lines := changedLines(a)
		return slices.Equal(lines, changedLines(b)) && (len(lines) > 0 || a.Path == b.Path && a.Change == b.Change)
	}
}

// isWithheld reports whether the scenario has stand-ins for a cause's lines.
func isWithheld(cause result.Cause) bool { return strings.Contains(cause.Diff, diagnose.Withheld) }

// twin returns the trial's cause with the same path and lines, or nil.
func (t trial) twin(cause result.Cause) *result.Cause {
	if i := slices.IndexFunc(t.causes, func(c result.Cause) bool { return c.Path == cause.Path && sameLines(cause)(c) }); i >= 0 {
		return &t.causes[i]
	}
	return nil
}

// drifted expects the causes with their lines, but for those that the trial has only at other paths.
func (t trial) drifted(causes []result.Cause) []scenario.Expectation {
	var expectations []scenario.Expectation
	pool := ""
	if t.pool != mco.Master {
		pool = t.pool
	}
	// Only some releases let a worker boot from the bootstrap server.
	if stuck := []scenario.Expectation{degraded(t.pool, "")}; pool == "" || t.record != nil && t.meets(stuck) {
		expectations = stuck
	}
	for _, cause := range causes {
		check := &scenario.DriftCheck{Pool: pool, Path: mask.Text(cause.Path), Change: cause.Change, Diff: linesPattern(cause)}
		twin := t.twin(cause)
		if isWithheld(cause) && twin != nil && twin.Change != cause.Change {
			check.Change = "" // stand-ins keep the order of lines, but not the order or the space within one
		}
		if twin != nil && inputOf(*twin) == inputOf(cause) {
			check.Input = inputOf(cause)
		} else if twin == nil && slices.ContainsFunc(t.causes, sameLines(cause)) {
			continue
		}
		expectations = append(expectations, scenario.Expectation{Drift: check})
	}
	return expectations
}

func inputOf(cause result.Cause) string {
	if cause.Input == nil || cause.Input.Name == "" {
		return ""
	}
	return cause.Input.Kind + "/" + cause.Input.Name
}

var (
	masked = regexp.MustCompile(`MASKED-[0-9a-f]{2}`)
	// unshown matches what stands for the lines of a long or binary file. Its masked copy has others.
	unshown = regexp.MustCompile(`^.(?:lines? \d+(?: to \d+)?|\d+ bytes, not shown .*)$`)
)

// changedLines returns a pattern for each line that one side alone has. A masked secret matches any word.
func changedLines(cause result.Cause) []string {
	var lines []string
	for line := range strings.SplitSeq(mask.Text(cause.Diff), "\n") {
		if (strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-")) && !unshown.MatchString(line) {
			lines = append(lines, masked.ReplaceAllLiteralString(regexp.QuoteMeta(line), `\S+`))
		}
	}
	return lines
}

// maxExpectedLines keeps the expectation of a long file readable.
const maxExpectedLines = 10

// linesPattern matches a diff that has a cause's lines, whole and in order.
func linesPattern(cause result.Cause) scenario.Pattern {
	lines := changedLines(cause)
	if len(lines) == 0 || isWithheld(cause) {
		return ""
	}
	return scenario.Pattern("(?ms)^" + strings.Join(lines[:min(len(lines), maxExpectedLines)], "$.*^") + "$")
}

// Hashes differ in the model, and secrets are masked.
var variable = regexp.MustCompile(`[0-9a-f]{32,}|MASKED-[0-9a-f]{2}`)

// literal returns a pattern for the first line of text.
func literal(text string) scenario.Pattern {
	line, _, _ := strings.Cut(mask.Text(text), "\n")
	return scenario.Pattern(variable.ReplaceAllLiteralString(regexp.QuoteMeta(line), ".+"))
}
