package cli

import "github.com/spf13/cobra"

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "mcosim",
		Short: "Replay OpenShift's configuration drift bugs in seconds",
		Long: `mcosim simulates an OpenShift install: a bootstrap renderer and an in-cluster
operator, side by side, with fake nodes.

Exit codes: 0 all is well; 1 a failed expectation, drift or a finding; 2 bad input;
3 the environment is at fault; 4 cannot tell.`,
		Example: `  mcosim list
  mcosim run featuregate-day0`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		a.runCommand(),
		a.upCommand(),
		a.gateCommand(),
		a.listCommand(),
		a.showCommand(),
		a.exploreCommand(),
		a.setupCommand(),
		a.doctorCommand(),
		a.checkCommand(),
		a.explainCommand(),
		a.renderCommand(),
		a.newCommand(),
		a.lintCommand(),
		a.schemaCommand(),
		a.mergeCommand(),
		a.versionCommand(),
	)
	return root
}
