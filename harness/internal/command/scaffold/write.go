package scaffold

import (
	"strings"

	"github.com/mcosim/mcosim/harness/internal/output/term"
	"github.com/mcosim/mcosim/harness/internal/scenario"
)

// commented returns a scenario as YAML for a person to carry on with.
func commented(s *scenario.Scenario, notes []string) ([]byte, error) {
	heading := []string{"Written by `mcosim new --from`, with stand-ins for secrets and for the lines of your own files and units.", "Names, paths and addresses are as they were."}
	for _, note := range notes {
		heading = append(heading, term.Escape(note))
	}
	return scenario.MarshalCommented(s, map[string]string{
		"apiVersion": strings.Join(heading, "\n"),
		"summary":    "Say what goes wrong, and add mechanism, cause, fix and sources. The format is in docs/scenarios.md.",
		"install":    "config is merged into a sample install-config. Remove whatever the bug does not need.",
		"variants":   "What was observed is what is expected.",
	})
}
