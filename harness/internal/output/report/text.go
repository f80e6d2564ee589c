// Package report writes the results of a run for people and for machines: text,
// JSON, JUnit, a GitHub Actions summary and an HTML page. All of them are masked.
package report

import (
	"fmt"
	"io"
	"slices"

	"github.com/mcosim/mcosim/harness/internal/output/term"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/prose"
)

const indent = "      "

// Text writes one case: a line, then the drift that it showed and the
// expectations that it failed.
func Text(w io.Writer, r result.Result, color bool) error {
	out := &term.Printer{Color: color}
	verdict := term.Green("PASS  ")
	if !r.Passed {
		verdict = term.Red("FAIL  ")
	}
	out.Line("", verdict, term.Bold(r.String()), term.Plain("  "+describeOutcome(r)),
		term.Faint(fmt.Sprintf("  (%s, %.1fs)", r.Release, r.Seconds)))
	printDetails(out, indent, r)
	return out.Flush(w)
}

// describeOutcome says what the case showed, in words that do not contradict its PASS or FAIL.
func describeOutcome(r result.Result) string {
	text := string(r.Outcome)
	switch isBug := r.Variant == scenario.BugVariant; {
	case showsBug(r) && (r.Passed || !isBug):
		text = string(result.Reproduces)
	case r.Passed && r.Outcome != result.Healthy:
		text = "as expected"
	case !r.Passed && isBug && r.Outcome == result.Healthy:
		text = "does not reproduce"
	case !r.Passed && (r.Outcome == result.Healthy || r.Outcome == result.Reproduces):
		text = "not as expected"
	}
	switch {
	case r.Unjudged != "":
		text += " in the model"
	case r.Subject == result.SomeReal:
		text = "real build: " + text
	}
	if r.Reboots > 0 {
		text += ", " + prose.Count(r.Reboots, "reboot")
	}
	return text
}

// showsBug also serves for stored reports, which may lack ShowsBug.
func showsBug(r result.Result) bool {
	return r.ShowsBug || r.Variant == scenario.BugVariant && r.Outcome == result.Reproduces
}

func printDetails(out *term.Printer, indent string, r result.Result) {
	if r.Mismatch != nil {
		out.Mismatch(indent, *r.Mismatch)
	}
	out.Causes(indent, r.Causes)
	printFailures(out, indent, slices.Concat(r.Failures, r.Unstable))
	for _, note := range r.Relaxed {
		out.Labelled(indent, "relaxed ", note)
	}
	if r.Artifacts != "" {
		out.Labelled(indent, "record kept in ", r.Artifacts)
	}
}

// details is what Text writes below a case's line.
func details(r result.Result) string {
	var out term.Printer
	printDetails(&out, "", r)
	return out.String()
}

// describeRun says what a case showed, and how it was run.
func describeRun(r result.Result) string {
	return fmt.Sprintf("%s; release %s, subject %s, backend %s, nodes %s, seed %d", describeOutcome(r), r.Release, r.Subject, r.Backend, r.Nodes, r.Seed)
}

// Skipped writes the line for a case that does not apply.
func Skipped(w io.Writer, skipped result.Skipped, color bool) error {
	out := &term.Printer{Color: color}
	out.Line("", term.Yellow("SKIP  "), term.Bold(skipped.String()), term.Plain("  "+skipped.Reason))
	return out.Flush(w)
}

// Summary writes the totals and names the cases that failed.
func Summary(w io.Writer, report result.Report) error {
	out := &term.Printer{}
	out.Line("")
	out.Line("", term.Plain(totalsOf(report).String()))
	for _, r := range report.Results {
		if !r.Passed {
			out.Line("  ", term.Plain("failed: "+r.String()))
		}
	}
	return out.Flush(w)
}
