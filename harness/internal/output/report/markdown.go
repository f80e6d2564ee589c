package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/output/term"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/mask"
	"github.com/mcosim/mcosim/internal/prose"
)

// maxSummary keeps clear of the 1 MiB above which GitHub drops a step summary.
const maxSummary = 900 << 10

// Markdown writes a GitHub Actions step summary: the totals, the failed and
// unstable cases in full, and the matrix.
func Markdown(w io.Writer, report result.Report) error {
	report = mask.Strings(report)
	var table, out strings.Builder
	writeTable(&table, report)
	fmt.Fprintf(&out, "## mcosim: %s\n\n", totalsOf(report))
	omitted := 0
	for _, r := range report.Results {
		if r.Clean() {
			continue
		}
		text := describeRun(r) + "\n" + describeVerdict(report.BugOf(r.Scenario)) + details(r)
		section := fmt.Sprintf("### %s %s\n\n%s\n", statusOf(r).Symbol(), inline(r.String()), fenced(text))
		if out.Len()+len(section)+table.Len() > maxSummary {
			omitted++
			continue
		}
		out.WriteString(section)
	}
	if omitted > 0 {
		fmt.Fprintf(&out, "%s did not fit here; the JUnit report has all.\n\n", prose.Count(omitted, "more failure"))
	}
	_, err := io.WriteString(w, out.String()+table.String())
	return err
}

func writeTable(out *strings.Builder, report result.Report) {
	m := newMatrix(report)
	rule := "|---|---|" + strings.Repeat(":-:|", len(m.Platforms))
	out.WriteString("| Scenario | Variant |")
	for _, platform := range m.Platforms {
		fmt.Fprintf(out, " %s |", inline(platform))
	}
	if report.IsGate() {
		out.WriteString(" Verdict |")
		rule += "---|"
	}
	out.WriteString("\n" + rule + "\n")
	for _, scenario := range m.Scenarios {
		for i, row := range scenario.Variants {
			fmt.Fprintf(out, "| %s | %s |", inline(scenario.Name), inline(row.Name))
			for _, cell := range row.Cells {
				for _, c := range cell {
					out.WriteString(" " + c.Status.Symbol())
				}
				out.WriteString(" |")
			}
			if bug := scenario.Bug; bug != nil && i == 0 {
				fmt.Fprintf(out, " **%s**: %s |", inline(string(bug.Verdict)), inline(bug.Reason))
			}
			out.WriteString("\n")
		}
	}
	fmt.Fprintf(out, "\n%s passed, %s passed by reproducing its bug, %s failed, %s skipped\n",
		statusPassed.Symbol(), statusReproduced.Symbol(), statusFailed.Symbol(), statusSkipped.Symbol())
}

var (
	markup    = regexp.MustCompile("[!-,:-@\\[-`{-~]")
	backticks = regexp.MustCompile("`+")
)

// inline spells all punctuation that Markdown or HTML could act on as entities.
func inline(text string) string {
	return markup.ReplaceAllStringFunc(term.Escape(text), func(c string) string { return fmt.Sprintf("&#%d;", c[0]) })
}

// fenced uses a fence that is longer than any in the text.
func fenced(text string) string {
	length := 3
	for _, run := range backticks.FindAllString(text, -1) {
		length = max(length, len(run)+1)
	}
	fence := strings.Repeat("`", length)
	return fence + "text\n" + text + fence + "\n"
}
