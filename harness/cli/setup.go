package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcosim/mcosim/harness/internal/infra/binaries"
)

func (a *app) setupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "setup",
		Short: "Get kube-apiserver and etcd, and print their folder",
		Long: `Setup looks in KUBEBUILDER_ASSETS, mcosim's cache and PATH, and otherwise gets the
binaries once. Run does the same by itself; setup is for doing it ahead of time.
It also replaces binaries in the cache that no longer run.`,
		Example: `  export PATH="$(mcosim setup):$PATH"`,
		Args:    cobra.NoArgs,
		RunE: a.action(func(ctx context.Context, _ []string) error {
			a.cleansUp.Store(true)
			dir, err := binaries.Repair(ctx, a.stderr)
			if err == nil {
				_, err = fmt.Fprintln(a.stdout, dir)
			}
			return err
		}),
	}
}
