package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/component/upstream"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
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

func addBuildFlags(command *cobra.Command, o *upstream.Options) {
	command.Flags().StringSliceVar(&o.Real, "real", nil, "the `components` to take from the build (default: all that can run here)")
	command.Flags().StringVar(&o.Templates, "mco-templates", "", "the templates `folder` of the build's commit, if it is elsewhere")
	complete(command, "real", component.Names())
	cobra.CheckErr(command.MarkFlagDirname("mco-templates"))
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

// answerForBuild says whether a real build shows each bug. The verdicts
// alone mislead: on a sound build, it is the `bug` variant that fails.
func answerForBuild(w io.Writer, results []result.Result) error {
	answers := map[result.Outcome]string{
		result.Reproduces:    "yes, it reproduces",
		result.Healthy:       "no, it is healthy",
		result.SomethingElse: "something else goes wrong",
		result.NoVerdict:     "unknown, since the run was cut short",
	}
	results = slices.DeleteFunc(slices.Clone(results), func(r result.Result) bool {
		return r.Subject != result.SomeReal || r.Variant != scenario.BugVariant
	})
	if len(results) == 0 {
		return nil
	}
	var text strings.Builder
	text.WriteString("\nDoes this build show the bug?\n")
	for _, r := range results {
		answer := answers[r.Outcome]
		if r.Unjudged != "" {
			answer = "unjudged, since " + r.Unjudged
		}
		fmt.Fprintf(&text, "  %s on %s: %s\n", r.Scenario, r.Platform, answer)
	}
	text.WriteString("The variant `bug` passes only where the bug shows. To judge a build, use `mcosim gate`.\n")
	_, err := io.WriteString(w, text.String())
	return err
}
