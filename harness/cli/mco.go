package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/component/upstream"
)

// addMCOFlags adds the flags that name a real build, for upstream.Open.
func addMCOFlags(command *cobra.Command) *upstream.Options {
	o, flags := &upstream.Options{}, command.Flags()
	flags.StringVar(&o.Path, "mco", "", "test the build in this `folder`, or one machine-config-controller, in place of the model")
	addBuildFlags(command, o)
	flags.StringVar(&o.BootstrapBinary, "mco-bootstrap", "", "another `binary` for the bootstrap host alone, as from a mismatched installer")
	flags.StringVar(&o.BootstrapTemplates, "mco-bootstrap-templates", "", "the templates `folder` of the bootstrap host's binary")
	cobra.CheckErr(command.MarkFlagDirname("mco-bootstrap-templates"))
	command.PreRunE = refuseEmptyBuild
	return o
}

// openBuild is upstream.Open, which starts programs if there is a build.
func (a *app) openBuild(ctx context.Context, build upstream.Options) (component.Set, error) {
	a.cleansUp.Store(build.Path != "")
	return upstream.Open(ctx, build)
}

// refuseEmptyBuild keeps a job whose variable is unset from testing the model in the build's place.
func refuseEmptyBuild(command *cobra.Command, _ []string) error {
	for _, name := range []string{"mco", "mco-bootstrap", "real"} {
		if flag := command.Flag(name); flag.Changed && strings.Trim(flag.Value.String(), "[] ") == "" {
			return fmt.Errorf("--%s is empty; give it a value or leave it out", name)
		}
	}
	return nil
}

// addBuildFlags adds those that gate has too, which takes the folder as an argument.
func addBuildFlags(command *cobra.Command, o *upstream.Options) {
	command.Flags().StringSliceVar(&o.Real, "real", nil, "the `components` to take from the build: "+strings.Join(component.Names(), ", ")+" (default: all)")
	command.Flags().StringVar(&o.Templates, "mco-templates", "", "the templates `folder` of the build's commit, if it is elsewhere")
	complete(command, "real", component.Names())
	cobra.CheckErr(command.MarkFlagDirname("mco-templates"))
}
