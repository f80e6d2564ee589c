package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/mcosim/mcosim/internal/mask"
)

func (a *app) showCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "show NAME",
		Short:             "Print a shipped scenario, to read or to start from",
		Example:           "  mcosim show kargs-scaleup > my-bug.yaml",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(a.catalog.Names(), cobra.ShellCompDirectiveNoFileComp),
		RunE: a.action(func(_ context.Context, names []string) error {
			text, err := a.catalog.Text(names[0])
			if err == nil {
				// The secrets of a shipped scenario are samples, and a masked copy would play another case.
				_, err = mask.Bypass(a.stdout).Write(text)
			}
			return err
		}),
	}
}
