package cli

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

const timeoutUsage = "real time after which a case counts as hung (default 10m, or 20m with a real build)"

// releaseName is the value of --release. It cuts a full version, such as 4.18.3, down to its minor release.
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

func addJobsFlag(command *cobra.Command, jobs *int) {
	command.Flags().Func("jobs", "play this `number` of cases side by side (default: with a real build, by cores and memory; else 1)",
		func(text string) (err error) {
			if *jobs, err = strconv.Atoi(text); err != nil || *jobs < 1 {
				return errors.New("want a whole number from 1 up")
			}
			return nil
		})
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
