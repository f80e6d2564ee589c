package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/mcosim/mcosim/harness/internal/command/doctor"
	"github.com/mcosim/mcosim/internal/exit"
)

func (a *app) doctorCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Say what works on this host, and the cure for what does not",
		Long: `Doctor checks the control-plane binaries, the container engines, the host's limits and
kind's node image by using them. It downloads nothing.

It exits 3 if a run with the default settings cannot work.`,
		Example:           "  mcosim doctor\n  mcosim doctor -o json",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	kindImage := command.Flags().String("kind-image", "", "kind's node image (default: $MCOSIM_KIND_IMAGE, or kind's own)")
	output := addOutputFlag(command, formatText, formatJSON)
	command.RunE = a.action(func(ctx context.Context, _ []string) error {
		a.cleansUp.Store(true)
		report := doctor.Examine(ctx, *kindImage)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if !report.Usable {
			a.code = exit.Environment
		}
		return show(a, output, report, report.Print)
	})
	return command
}
