package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcosim/mcosim/harness/internal/output/report"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/exit"
)

// reportFlags say which reports to write of a run.
type reportFlags struct {
	output               *format
	junit, html, summary string
}

func addReportFlags(command *cobra.Command) *reportFlags {
	r := &reportFlags{output: addOutputFlag(command, formatText, formatJSON)}
	command.Flags().StringVar(&r.junit, "junit", "", "write a JUnit report to this `file`")
	command.Flags().StringVar(&r.html, "html", "", "write a self-contained HTML report to this `file`")
	command.Flags().StringVar(&r.summary, "summary", "", "add a Markdown summary to this `file`, such as $GITHUB_STEP_SUMMARY")
	return r
}

// conclude sets the exit code, prints the totals and writes the reports. It
// returns the error that aborted the run, if one did.
func (a *app) conclude(outcome result.Report, reports *reportFlags) error {
	if slices.ContainsFunc(outcome.Results, func(r result.Result) bool { return !r.Passed }) {
		a.code = exit.Finding
	}
	errs := []error{outcome.Aborted.Err()}
	lines := a.linesFor(reports)
	for _, skipped := range outcome.Skipped {
		errs = append(errs, report.Skipped(lines, skipped, colorful(lines)))
	}
	errs = append(errs, report.Summary(lines, outcome), answerForBuild(lines, outcome.Results))
	if reports.output.isJSON() {
		errs = append(errs, report.JSON(a.stdout, outcome))
	}
	return errors.Join(append(errs,
		writeReport(reports.junit, os.O_TRUNC, report.JUnit, outcome),
		writeReport(reports.html, os.O_TRUNC, report.HTML, outcome),
		writeReport(reports.summary, os.O_APPEND, report.Markdown, outcome),
	)...)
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
