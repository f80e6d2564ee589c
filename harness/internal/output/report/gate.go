package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/output/term"
	"github.com/mcosim/mcosim/harness/internal/result"
)

const screenWidth = 110

// Gate writes the verdicts of a gate. Regressions come last, where a job's log ends.
func Gate(w io.Writer, report result.Report, color bool) error {
	out := &term.Printer{Color: color}
	for _, verdict := range []result.BugVerdict{result.Unjudged, result.Guarded, result.Open} {
		if bugs := report.BugsThatAre(verdict); len(bugs) > 0 {
			out.Line("")
			out.Line("", styled(verdict))
			printByReason(out, bugs)
		}
	}
	for _, r := range report.Results {
		if len(r.Unstable) > 0 {
			out.Line("")
			out.Line("", term.Yellow("unstable  "), term.Bold(r.String()), term.Plain("  failed once, and passed when played again"))
			printDetails(out, indent, result.Result{Failures: r.Unstable})
		}
	}
	for _, bug := range report.BugsThatAre(result.Regressed) {
		out.Line("")
		out.Line("", styled(bug.Verdict), term.Bold("  "+bug.Scenario), term.Plain("  "+bug.Reason))
		for _, r := range report.Results {
			if r.Scenario == bug.Scenario && !r.Passed {
				printDetails(out, indent, r)
			}
		}
		out.Labelled(indent, "replay with ", bug.Replay)
	}
	var totals []string
	for _, verdict := range result.BugVerdicts() {
		totals = append(totals, fmt.Sprintf("%d %s", len(report.BugsThatAre(verdict)), verdict))
	}
	out.Line("")
	out.Line("", term.Bold(strings.Join(totals, ", ")))
	return out.Flush(w)
}

// gateScreen is what Gate writes, for the other reports. It is empty unless the report is a gate's.
func gateScreen(report result.Report) string {
	var screen strings.Builder
	if report.Bugs != nil {
		_ = Gate(&screen, report, false) // a Builder takes everything
	}
	return strings.TrimLeft(screen.String(), "\n")
}

func styled(verdict result.BugVerdict) term.Span {
	switch verdict {
	case result.Regressed:
		return term.Red("REGRESSED")
	case result.Guarded:
		return term.Green(string(verdict))
	}
	return term.Yellow(string(verdict))
}

// printByReason gives each reason once, with the names of its scenarios filled into lines.
func printByReason(out *term.Printer, bugs []result.Bug) {
	for len(bugs) > 0 {
		reason := bugs[0].Reason
		out.Line("  ", term.Faint(reason))
		line := ""
		for _, bug := range bugs {
			if bug.Reason != reason {
				continue
			}
			if line != "" && len(line)+len(bug.Scenario) > screenWidth {
				out.Line("  ", term.Plain(line))
				line = ""
			}
			line += "  " + bug.Scenario
		}
		out.Line("  ", term.Plain(line))
		bugs = slices.DeleteFunc(bugs, func(b result.Bug) bool { return b.Reason == reason })
	}
}
