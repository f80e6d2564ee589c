package cli

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/mcosim/mcosim/harness/internal/command/explore"
	"github.com/mcosim/mcosim/harness/internal/infra/nodes"
	"github.com/mcosim/mcosim/harness/internal/output/term"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/suite"
	"github.com/mcosim/mcosim/internal/exit"
)

func (a *app) exploreCommand() *cobra.Command {
	var options explore.Options
	var out string
	command := &cobra.Command{
		Use:   "explore --release R | --mco FOLDER",
		Short: "Search a release for failures, and shrink each to a scenario",
		Long: `explore generates installs, day-2 steps, orders and faults from a seed, plays them in
memory on all cores, and checks four invariants: masters-config-exists,
done-matches-config, max-unavailable-holds and pools-converge. It shrinks each failure
to a minimal case, and exits 1 if there is one.

With --mco it plays each run on a real build too. The findings are then the build's, and
each run on which the model and the build disagree is reported as well.`,
		Example: `  mcosim explore --release 4.6 --out findings
  mcosim explore --release 4.20 --seed 7 --runs 10000 --shard 2/4 -o json > shard-2.json
  mcosim explore --mco ~/src/machine-config-operator --real controller --runs 50`,
		Args: cobra.NoArgs,
	}
	flags := command.Flags()
	addReleaseFlag(command, &options.Release, "the release to explore, such as 4.20 (with --mco, default: the build's)")
	flags.Uint64Var(&options.Seed, "seed", 1, "the same seed gives the same runs")
	flags.IntVar(&options.Runs, "runs", 500, "how many runs to generate, in all shards together")
	flags.StringVar(&out, "out", "", "write each finding to this `folder`, as a scenario file")
	flags.Var(&options.Shard, "shard", "play only this share of the runs")
	output := addOutputFlag(command, formatText, formatJSON)
	build := addMCOFlags(command)
	addJobsFlag(command, &options.Jobs)
	command.MarkFlagsOneRequired("release", "mco")

	command.RunE = a.action(func(ctx context.Context, _ []string) error {
		// A folder that cannot be made should not cost a night's search.
		if out != "" {
			if err := os.MkdirAll(out, 0o755); err != nil {
				return exit.BadInput.Errorf("--out: %w", err)
			}
		}
		build.Release, build.Nodes = options.Release, nodes.Process
		components, err := a.openBuild(ctx, *build)
		if err != nil {
			return err
		}
		if build.Path != "" {
			options.Release = components.Describe().Release
			options.Build = &suite.Options{Components: components, Nodes: nodes.Process, Progress: a.stderr}
		}
		options.Progress = exploreProgress(a.stderr)
		report, err := explore.Search(ctx, options)
		if err != nil {
			return err
		}
		return a.concludeExplore(report, out, output.isJSON())
	})
	return command
}

// concludeExplore prints a report, writes its scenarios to out unless that is empty, and sets the exit code.
func (a *app) concludeExplore(report explore.Report, out string, asJSON bool) error {
	a.code = report.Code()
	if out != "" {
		if err := report.WriteScenarios(out); err != nil {
			return err
		}
	}
	if asJSON {
		return result.WriteJSON(a.stdout, report)
	}
	return report.Text(a.stdout, out, colorful(a.stdout))
}

// exploreProgress keeps one line up to date on a terminal. A log gets a line for each tenth.
func exploreProgress(w io.Writer) func(done, total, findings int) {
	const eraseLine = "\r\x1b[K"
	live, w := isTerminal(w), term.Unguarded(w)
	return func(done, total, findings int) {
		line := fmt.Sprintf("Explored %d of %d, found %d", done, total, findings)
		switch {
		case live && done == total:
			fmt.Fprint(w, eraseLine)
		case live:
			fmt.Fprint(w, eraseLine+line)
		case 10*done/total > 10*(done-1)/total:
			fmt.Fprintln(w, line)
		}
	}
}
