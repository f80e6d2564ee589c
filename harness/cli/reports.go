package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcosim/mcosim/harness/internal/output/report"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/manifest"
)

// reportFlags say which reports to write of a run.
type reportFlags struct {
	output               *format
	junit, html, summary string
}

func addReportFlags(command *cobra.Command) *reportFlags {
	r := &reportFlags{output: addOutputFlag(command, formatText, formatJSON)}
	command.Flags().Var((*reportFile)(&r.junit), "junit", "write a JUnit report to this `file`")
	command.Flags().Var((*reportFile)(&r.html), "html", "write a self-contained HTML report to this `file`")
	command.Flags().Var((*reportFile)(&r.summary), "summary", "add a Markdown summary to this `file`, such as $GITHUB_STEP_SUMMARY")
	return r
}

// linesFor returns where lines for people go: out of the way of JSON.
func (a *app) linesFor(reports *reportFlags) io.Writer {
	if reports.output.isJSON() {
		return a.stderr
	}
	return a.stdout
}

// reportFile is a flag that names a file to write. A flag whose value is
// forgotten takes the next argument, so it refuses what could be an input.
type reportFile string

func (f *reportFile) String() string { return string(*f) }

func (*reportFile) Type() string { return "file" }

var startsAsInput = regexp.MustCompile(`\A\s*\{|(?m)^apiVersion:`)

func (f *reportFile) Set(path string) error {
	*f = reportFile(path)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil //nolint:nilerr // there is nothing to lose
	}
	file, err := manifest.ReadFile(path)
	if err != nil {
		return err
	}
	if text, err := manifest.Text(file.Data); err == nil && !bytes.HasPrefix(text, []byte("<")) {
		if manifest.HasExtension(path) || startsAsInput.Match(text) {
			return errors.New("that file holds YAML or JSON, which a report would destroy; name another")
		}
	}
	return nil
}

// removeEarlier deletes the reports of an earlier run, which CI would publish if this one broke.
func (r *reportFlags) removeEarlier() (err error) {
	for _, path := range []string{r.junit, r.html} {
		if info, statErr := os.Stat(path); statErr != nil || !info.Mode().IsRegular() {
			continue
		}
		if data, _ := os.ReadFile(path); bytes.HasPrefix(data, []byte("<")) { // writing reports an unreadable file
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}

// conclude sets the exit code, prints the totals and writes the reports. It
// returns the error that aborted the run, if one did.
func (a *app) conclude(outcome result.Report, reports *reportFlags) error {
	summarize := a.concludeRun
	if outcome.IsGate() {
		summarize = a.concludeGate
	}
	errs := []error{summarize(outcome, a.linesFor(reports))}
	if reports.output.isJSON() {
		errs = append(errs, report.JSON(a.stdout, outcome))
	}
	return errors.Join(append(errs,
		writeReport(reports.junit, os.O_TRUNC, report.JUnit, outcome),
		writeReport(reports.html, os.O_TRUNC, report.HTML, outcome),
		writeReport(reports.summary, os.O_APPEND, report.Markdown, outcome),
	)...)
}

func (a *app) concludeRun(outcome result.Report, lines io.Writer) error {
	if slices.ContainsFunc(outcome.Results, func(r result.Result) bool { return !r.Passed }) {
		a.code = exit.Finding
	}
	errs := []error{outcome.Aborted.Err()}
	for _, skipped := range outcome.Skipped {
		errs = append(errs, report.Skipped(lines, skipped, colorful(lines)))
	}
	return errors.Join(append(errs, report.Summary(lines, outcome), answerForBuild(lines, outcome.Results))...)
}

// answerForBuild says whether a real build shows each bug. The verdicts
// alone mislead: on a sound build, it is the `bug` variant that fails.
func answerForBuild(w io.Writer, results []result.Result) error {
	answers := map[result.Outcome]string{
		result.Reproduces:    "yes, it reproduces",
		result.Healthy:       "no, it is healthy",
		result.SomethingElse: "something else goes wrong",
		result.NoVerdict:     "unknown, since the run was cut short",
	}
	results = slices.DeleteFunc(slices.Clone(results), func(r result.Result) bool {
		return r.Subject != result.SomeReal || r.Variant != scenario.BugVariant
	})
	if len(results) == 0 {
		return nil
	}
	var text strings.Builder
	text.WriteString("\nDoes this build show the bug?\n")
	for _, r := range results {
		answer := answers[r.Outcome]
		if r.ShowsBug {
			answer = answers[result.Reproduces] // a bug that passes by its steps' checks may leave a healthy cluster
		}
		if r.Unjudged != "" {
			answer = "unjudged, since " + r.Unjudged
		}
		fmt.Fprintf(&text, "  %s on %s: %s\n", r.Scenario, r.Platform, answer)
	}
	text.WriteString("The variant `bug` passes only where the bug shows. To judge a build, use `mcosim gate`.\n")
	_, err := io.WriteString(w, text.String())
	return err
}

func writeReport(path string, mode int, write func(io.Writer, result.Report) error, outcome result.Report) error {
	if path == "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o644)
	if err != nil {
		return err
	}
	return errors.Join(write(file, outcome), file.Close())
}
