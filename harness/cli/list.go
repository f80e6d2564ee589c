package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
)

type listing struct {
	Scenarios []listedScenario `json:"scenarios"`
}

type listedScenario struct {
	Name       string   `json:"name"`
	Summary    string   `json:"summary"`
	Mechanism  string   `json:"mechanism,omitempty"`
	Components []string `json:"components"`
	Sources    []string `json:"sources,omitempty"`
	Variants   []string `json:"variants"`
	Platforms  []string `json:"platforms"`
}

func (a *app) listCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "list",
		Short:   "List the scenarios, their variants and platforms",
		Example: "  mcosim list\n  mcosim list -o json",
		Args:    cobra.NoArgs,
	}
	output := addOutputFlag(command, formatText, formatJSON)
	command.RunE = a.action(func(context.Context, []string) error {
		scenarios, err := a.catalog.All()
		if err != nil {
			return err
		}
		var all listing
		for _, s := range scenarios {
			all.Scenarios = append(all.Scenarios, listedScenario{
				s.Name, s.Summary, s.Mechanism, append([]string{}, s.Components...), s.Sources, s.VariantNames(), platformsOf(s),
			})
		}
		if output.isJSON() {
			return result.WriteJSON(a.stdout, all)
		}
		_, err = fmt.Fprint(a.stdout, all)
		return err
	})
	return command
}

// platformsOf returns the platforms on which any variant applies.
func platformsOf(s *scenario.Scenario) []string {
	return slices.DeleteFunc(mco.Platforms(), func(platform string) bool {
		return !slices.ContainsFunc(s.VariantNames(), func(variant string) bool {
			return slices.Contains(s.Case(variant, "").Platforms, platform)
		})
	})
}

func (l listing) String() string {
	var text strings.Builder
	for _, s := range l.Scenarios {
		platforms := strings.Join(s.Platforms, ", ")
		if len(s.Platforms) == len(mco.Platforms()) {
			platforms = "all"
		}
		fmt.Fprintf(&text, "%s\n  %s\n", s.Name, s.Summary)
		if len(s.Components) > 0 {
			fmt.Fprintf(&text, "  fault in: %s\n", strings.Join(s.Components, ", "))
		}
		fmt.Fprintf(&text, "  variants: %s\n  platforms: %s\n", strings.Join(s.Variants, ", "), platforms)
	}
	return text.String()
}
