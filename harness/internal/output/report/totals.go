package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/result"
)

// A total is one figure of a report's headline.
type total struct {
	Count int
	Label string
}

type totals []total

// totalsOf counts the cases of a run, or the verdicts of a gate.
func totalsOf(report result.Report) totals {
	var all totals
	addIfAny := func(count int, label string) {
		if count > 0 {
			all = append(all, total{count, label})
		}
	}
	if report.IsGate() {
		for _, verdict := range result.BugVerdicts() {
			if count := len(report.BugsThatAre(verdict)); count > 0 || verdict != result.Unstable {
				all = append(all, total{count, string(verdict)})
			}
		}
		return all
	}
	passed := len(slices.DeleteFunc(slices.Clone(report.Results), func(r result.Result) bool { return !r.Passed }))
	all = totals{{passed, "passed"}, {len(report.Results) - passed, "failed"}}
	addIfAny(len(report.Skipped), "skipped")
	if report.Aborted != nil {
		addIfAny(report.Aborted.NotRun, "not run")
	}
	return all
}

func (t total) String() string { return fmt.Sprintf("%d %s", t.Count, t.Label) }

// Class colours the figure on the HTML page. A zero has no colour.
func (t total) Class() string {
	if t.Count == 0 {
		return ""
	}
	return strings.ReplaceAll(t.Label, " ", "-")
}

func (all totals) String() string {
	parts := make([]string, len(all))
	for i, t := range all {
		parts[i] = t.String()
	}
	return strings.Join(parts, ", ")
}
