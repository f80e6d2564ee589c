package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/mcosim/mcosim/harness/internal/check"
	"github.com/mcosim/mcosim/sim/release"
)

type checkCommand struct {
	*app
	release string
	output  *format
}

func (a *app) checkCommand() *cobra.Command {
	c := &checkCommand{app: a}
	command := &cobra.Command{
		Use:   "check PATH --release R",
		Short: "Predict whether an install will drift",
		Long: `Check renders an install on both sides, and says whether the masters would boot with
a config that the cluster never renders: because of which file and field, in which
release that stops, and what to do meanwhile.

PATH is an install-config, an installer directory, a folder of manifests or a
bootstrap.ign. What a partial manifests/ lacks is derived from an install-config.yaml
beside it.

Exit codes: 0 match; 1 drift; 4 something that matters is not modelled.`,
		Example: `  mcosim check install-config.yaml --release 4.12
  mcosim check my-cluster/ --release 4.6 -o json`,
		Args: cobra.ExactArgs(1),
		RunE: a.action(c.run),
	}
	addReleaseFlag(command, &c.release, "the release to be installed, such as 4.12")
	require(command, "release")
	c.output = addOutputFlag(command, formatText, formatJSON)
	return command
}

func (c *checkCommand) run(ctx context.Context, args []string) error {
	profile, err := release.Load(c.release)
	if err != nil {
		return err
	}
	install, err := check.Load(args[0])
	if err != nil {
		return err
	}
	report, err := check.Check(ctx, install, profile, nil)
	if err != nil {
		return err
	}
	c.code = report.Verdict.Code()
	return show(c.app, c.output, report, report.Print)
}
