package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/release"
)

// releaseName takes a version in full, as openshift-install and oc print it, for its minor release.
type releaseName string

func (r *releaseName) String() string { return string(*r) }
func (*releaseName) Type() string     { return "string" }

func (r *releaseName) Set(version string) error {
	*r = releaseName(cmp.Or(mco.MinorRelease(version), version))
	return nil
}

func addReleaseFlag(command *cobra.Command, name *string, usage string) {
	command.Flags().Var((*releaseName)(name), "release", usage)
	complete(command, "release", release.Names())
}

func require(command *cobra.Command, flags ...string) {
	for _, flag := range flags {
		cobra.CheckErr(command.MarkFlagRequired(flag))
	}
}

// filesEndingIn completes a command's arguments to files with these extensions.
func filesEndingIn(extensions ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(extensions, cobra.ShellCompDirectiveFilterFileExt)
}

// complete offers a flag's values to the shell.
func complete(command *cobra.Command, flag string, values []string) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}
