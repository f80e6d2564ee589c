package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/mcosim/mcosim/harness/internal/command/gate"
	"github.com/mcosim/mcosim/harness/internal/component/upstream"
	"github.com/mcosim/mcosim/harness/internal/infra/nodes"
	"github.com/mcosim/mcosim/harness/internal/output/report"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/exit"
)

func (a *app) gateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "gate FOLDER [NAME|FILE|FOLDER...]",
		Short: "Judge a build of the Machine Config Operator by every known bug",
		Long: `Gate plays a plain install on the real programs in FOLDER, and then each known bug and parity. It
says which are guarded, regressed, unstable, open or unjudged. Further arguments narrow it to those
scenarios: shipped ones by name, files, or folders of files.

Exit codes: 1 something has regressed; 4 a case is unstable, a log is not understood, or a
scenario that was named is unjudged.`,
		Example: `  mcosim gate ~/src/machine-config-operator
  mcosim gate build --real controller --junit junit.xml
  mcosim gate build --shard 1/4 -o json > gate-1.json`,
		Args: cobra.MinimumNArgs(1),
	}
	var build upstream.Options
	var options gate.Options
	flags := command.Flags()
	addBuildFlags(command, &build)
	addJobsFlag(command, &options.Jobs)
	addReleaseFlag(command, &build.Release, "the build's release (default: told by its version or its templates)")
	flags.StringVar(&options.Nodes, "nodes", nodes.Process, "where nodes run: "+strings.Join(nodes.Names(), ", "))
	flags.DurationVar(&options.Timeout, "timeout", 0, timeoutUsage)
	flags.StringVar(&options.Artifacts, "artifacts", "", "write each case to this `folder`, in must-gather layout")
	flags.Var(&options.Shard, "shard", "run only this share of the cases")
	complete(command, "nodes", nodes.Names())
	reports := addReportFlags(command)

	command.RunE = a.action(func(ctx context.Context, args []string) (err error) {
		if err := reports.removeEarlier(); err != nil {
			return err
		}
		options.Catalog, options.Names = a.catalog, args[1:]
		build.Path, build.Nodes, build.Whole = args[0], options.Nodes, true
		options.Progress, options.Timelines = a.stderr, reports.html != ""
		if build.Path == "" {
			return exit.BadInput.Errorf("name the folder of the build to judge")
		}
		if options.Components, err = a.openBuild(ctx, build); err != nil {
			cases, loadErr := options.Cases()
			return errors.Join(err, loadErr, options.RemoveRecords(cases...))
		}
		build.Real = options.Components.Describe().Real
		options.Replay = func(c scenario.Case) string { return a.replayCommand(c, build) }
		outcome, err := gate.Run(ctx, options)
		if err != nil {
			return err
		}
		return a.conclude(outcome, reports)
	})
	return command
}

// replayCommand returns the `mcosim run` command that plays a case as the gate did.
func (a *app) replayCommand(c scenario.Case, build upstream.Options) string {
	name := c.Source.File
	if slices.Contains(a.catalog.Names(), c.Scenario) && name == "scenarios/"+c.Scenario+".yaml" {
		name = c.Scenario
	}
	command := fmt.Sprintf("mcosim run %s --variant %s --nodes %s --mco %s --real %s",
		shellescape.Quote(name), c.Variant, build.Nodes, shellescape.Quote(build.Path), strings.Join(build.Real, ","))
	if build.Templates != "" {
		command += " --mco-templates " + shellescape.Quote(build.Templates)
	}
	if build.Release != "" {
		command += " --release " + build.Release
	}
	return command
}

// concludeGate prints the verdicts, and sets the exit code.
func (a *app) concludeGate(outcome result.Report, lines io.Writer) error {
	err := report.Gate(lines, outcome, colorful(lines))
	code, reason := outcome.GateCode()
	if a.code = code; reason != nil {
		a.printError(reason)
	}
	return err
}
