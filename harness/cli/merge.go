package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/mcosim/mcosim/harness/internal/report"
)

func (a *app) mergeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "merge FILE...",
		Short: "Join the JSON reports of shards into one",
		Long: `Merge reads what 'run --shard I/N -o json' printed in each job, and reports and exits
as one run of all the cases would have.`,
		Example:           "  mcosim merge shard-*.json --junit junit.xml --html report.html",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: filesEndingIn("json"),
	}
	reports := addReportFlags(command)
	command.RunE = a.action(func(_ context.Context, files []string) error {
		return a.mergeRuns(files, reports)
	})
	return command
}

func (a *app) mergeRuns(files []string, reports *reportFlags) error {
	outcome, err := report.Read(files...)
	if err != nil {
		return err
	}
	lines := a.linesFor(reports)
	for _, one := range outcome.Results {
		if err := report.Text(lines, one, colorful(lines)); err != nil {
			return err
		}
	}
	return a.conclude(outcome, reports)
}
