package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/mcosim/mcosim/harness/internal/command/check"
	"github.com/mcosim/mcosim/harness/internal/component/upstream"
	"github.com/mcosim/mcosim/harness/internal/infra/nodes"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/harness/internal/suite"
	"github.com/mcosim/mcosim/internal/exit"
)

type checkCommand struct {
	*app
	release string
	mco     *upstream.Options
	output  *format
}

func (a *app) checkCommand() *cobra.Command {
	c := &checkCommand{app: a}
	command := &cobra.Command{
		Use:   "check PATH [--release R]",
		Short: "Predict whether an install will drift",
		Long: `Check plays an install, and says whether it ends healthy. If the masters would boot with
a config that the cluster never renders, it says because of which file and field, in which
release that stops, and what to do meanwhile. If the install would end on the bootstrap
host or fail later, it says on which file and why.

PATH is an install-config, an installer directory at any stage, a folder of manifests, a
kustomization, a bootstrap.ign, or a ConfigMap or Secret that carries them. What a partial manifests/
lacks is derived from an install-config.yaml beside it.

The verdict comes from mcosim's model, with no API server. With --mco it comes from a
real build, whose release is then the default.

Exit codes: 0 match; 1 drift, or the install fails; 4 something that matters is not modelled.`,
		Example: `  mcosim check install-config.yaml --release 4.12
  mcosim check my-cluster/ --release 4.6 -o json
  mcosim check my-cluster/ --mco ./build`,
		Args: cobra.ExactArgs(1),
		RunE: a.action(c.run),
	}
	addReleaseFlag(command, &c.release, "the release to be installed, such as 4.12 or 4.18.3 (default: the one that PATH names)")
	c.mco = addMCOFlags(command)
	c.output = addOutputFlag(command, formatText, formatJSON)
	a.addShowSecretsFlag(command, secretsInDiffs)
	return command
}

func (c *checkCommand) run(ctx context.Context, args []string) (err error) {
	c.mco.Release, c.mco.NoMachines = c.release, true
	components, err := c.openBuild(ctx, *c.mco)
	if err != nil {
		return err
	}
	install, err := check.Load(args[0])
	if err != nil {
		return err
	}
	name := cmp.Or(components.Describe().Release, c.release, install.Release)
	if name == "" {
		return exit.BadInput.Errorf("nothing in %s names its release; pass --release or --mco", args[0])
	}
	options := suite.Options{Components: components, Backend: suite.Memory, Nodes: nodes.Process, Progress: c.stderr}
	if components.Describe().Real != nil {
		options.Backend = suite.Envtest
	}
	// The user's own files take the place of the case's install.
	plain := (&scenario.Scenario{Setup: scenario.Setup{Release: name}}).Case("", "")
	profile, err := options.Resolve(plain).Case.Profile()
	if err != nil {
		return err
	}
	harness, err := suite.Open(ctx, options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, harness.Close()) }()
	report, err := check.Check(ctx, install, profile, components, harness.Play)
	if err != nil {
		return err
	}
	c.reveal(report.Causes)
	c.code = report.Verdict.Code()
	return show(c.app, c.output, report, report.Print)
}
