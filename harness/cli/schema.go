package cli

import (
	"context"
	_ "embed"

	"github.com/spf13/cobra"

	"github.com/mcosim/mcosim/internal/mask"
)

// scenarioSchema is written by go generate.
//
//go:embed scenario.schema.json
var scenarioSchema []byte

func (a *app) schemaCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of scenario files",
		Long: `Schema gives editors completion and help for scenario files. For those that use the
YAML language server, put this line at the top of a scenario:

  # yaml-language-server: $schema=scenario.schema.json`,
		Example:           "  mcosim schema > scenario.schema.json",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.action(func(context.Context, []string) error {
			_, err := mask.Bypass(a.stdout).Write(scenarioSchema)
			return err
		}),
	}
	addOutputFlag(command, formatJSON)
	return command
}
