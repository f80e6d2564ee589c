package report

import (
	"io"
	"slices"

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
	for _, bug := range slices.Concat(report.BugsThatAre(result.Unstable), report.BugsThatAre(result.Regressed)) {
		out.Line("")
		out.Line("", styled(bug.Verdict), term.Bold("  "+bug.Scenario), term.Plain("  "+bug.Reason))
		for _, r := range report.Results {
			if r.Scenario == bug.Scenario && !r.Clean() {
				printDetails(out, indent, r)
			}
		}
		out.Labelled(indent, "replay with ", bug.Replay)
	}
	out.Line("")
	out.Line("", term.Bold(totalsOf(report).String()))
	return out.Flush(w)
}

// describeVerdict returns a verdict with its reason, and the command that replays a regression. It is empty for nil.
func describeVerdict(bug *result.Bug) string {
	if bug == nil {
		return ""
	}
	var out term.Printer
	out.Labelled("", string(bug.Verdict)+": ", bug.Reason)
	if bug.Replay != "" {
		out.Labelled("", "replay with ", bug.Replay)
	}
	return out.String()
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
