package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/mcosim/mcosim/harness/internal/command/explore"
	"github.com/mcosim/mcosim/harness/internal/output/report"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/manifest"
)

func (a *app) mergeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "merge FILE...",
		Short: "Join the JSON reports of shards into one",
		Long: `Merge reads what 'run', 'gate' or 'explore' printed with --shard I/N -o json in each job,
and reports and exits as one unsharded job would have.`,
		Example: `  mcosim merge run-*.json --junit junit.xml --html report.html
  mcosim merge gate-*.json --summary "$GITHUB_STEP_SUMMARY"
  mcosim merge explore-*.json --out findings`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: filesEndingIn("json"),
	}
	reports := addReportFlags(command)
	out := command.Flags().String("out", "", "write each finding of explore to this `folder`, as a scenario file")
	command.RunE = a.action(func(_ context.Context, paths []string) (err error) {
		if err := reports.removeEarlier(); err != nil {
			return err
		}
		files := make([]manifest.File, len(paths))
		for i, path := range paths {
			if files[i], err = manifest.ReadFile(path); err != nil {
				return err
			}
		}
		if _, err := explore.Read(files[0]); err == nil {
			return a.mergeSearches(files, *out, reports)
		}
		if *out != "" {
			return exit.BadInput.Errorf("--out is for reports of explore, and %s is not one", files[0].Name)
		}
		return a.mergeRuns(files, reports)
	})
	return command
}

func (a *app) mergeRuns(files []manifest.File, reports *reportFlags) error {
	outcome, err := report.Merge(files...)
	if err != nil {
		return err
	}
	if outcome.IsGate() {
		return a.conclude(outcome, reports) // a gate prints its verdicts, and no line for each case
	}
	if len(outcome.Results) == 0 && outcome.Aborted == nil {
		return exit.BadInput.Errorf("nothing ran: no report has a case that was not skipped")
	}
	lines := a.linesFor(reports)
	for _, one := range outcome.Results {
		if err := report.Text(lines, one, colorful(lines)); err != nil {
			return err
		}
	}
	return a.conclude(outcome, reports)
}

func (a *app) mergeSearches(files []manifest.File, out string, reports *reportFlags) error {
	if reports.junit+reports.html+reports.summary != "" {
		return exit.BadInput.Errorf("--junit, --html and --summary are for reports of run and gate, and %s is one of explore", files[0].Name)
	}
	shards := make([]explore.Report, len(files))
	for i, file := range files {
		var err error
		if shards[i], err = explore.Read(file); err != nil {
			return err
		}
	}
	whole, err := explore.Merge(shards...)
	if err != nil {
		return err
	}
	return a.concludeExplore(whole, out, reports.output.isJSON())
}
