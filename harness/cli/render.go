package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/mcosim/mcosim/harness/internal/command/render"
	"github.com/mcosim/mcosim/harness/internal/output/term"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mask"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

type renderCommand struct {
	*app
	release string
	request render.Request
	output  *format
}

func (a *app) renderCommand() *cobra.Command {
	r := &renderCommand{app: a}
	command := &cobra.Command{
		Use:   "render --release R --pool NAME PATH...",
		Short: "Merge MachineConfigs and print the rendered one",
		Long: `Render merges the MachineConfigs in files and folders as the release's own renderer
does, and gives the result the same name.

A pool of that name among the inputs supplies the selector; otherwise the role label
does. An image comes from its flag, or else from a ControllerConfig or a rendered config
among the inputs, or else is empty. No template or producer runs. It says when the
release's names are unverified.

Exit codes: 0 rendered; 4 rendered, but the name cannot be a cluster's.`,
		Example: `  mcosim render --release 4.12 --pool worker machineconfigs/
  oc get controllerconfig,mcp,mc -o yaml > all.yaml
  mcosim render --release 4.20 --pool master all.yaml -o json`,
		Args: cobra.MinimumNArgs(1),
		RunE: a.action(r.run),
	}
	addReleaseFlag(command, &r.release, "the release whose renderer to follow, such as 4.12")
	flags := command.Flags()
	flags.StringVar(&r.request.Pool, "pool", "", "the `name` of the pool to render")
	flags.StringVar(&r.request.OSImage, "os-image", "", "the release's OS image, as a `URL`")
	flags.StringVar(&r.request.ExtensionsImage, "extensions-image", "", "the release's extensions image, as a `URL`")
	a.addShowSecretsFlag(command, "show your own files and units, and leave secrets unmasked")
	r.output = addOutputFlag(command, formatYAML, formatJSON)
	require(command, "release", "pool")
	complete(command, "pool", []string{mco.Master, mco.Worker})
	return command
}

func (r *renderCommand) run(_ context.Context, paths []string) (err error) {
	if r.request.Profile, err = release.Load(r.release); err != nil {
		return err
	}
	merged, err := render.Files(r.request, paths...)
	if err != nil {
		return err
	}
	r.note("Merged %s.", strings.Join(merged.Sources, ", "))
	for _, object := range merged.Unmerged {
		r.note("Left out %s: only MachineConfigs are merged.", object)
	}
	if len(merged.Skipped) > 0 {
		r.note("Skipped what is no manifest: %s.", strings.Join(merged.Skipped, ", "))
	}
	for _, doubt := range merged.Doubts {
		r.note("The name is not the cluster's: %s.", doubt)
		r.code = exit.CannotTell
	}
	if merged.Unverified {
		r.note("The name is unverified: mcosim has been compared with the real renderer of %s, but not of %s.",
			strings.Join(render.VerifiedReleases(), ", "), r.request.Profile.Name)
	}
	config := merged.Config
	if !r.showSecrets && !equality.Semantic.DeepEqual(merged.Masked.Spec, config.Spec) {
		config = merged.Masked
		r.note("Secrets are masked, and your own files and units are withheld. The name is that of the real spec, which --show-secrets prints.")
	}
	document := render.DocumentOf(r.request.Profile, config)
	if r.output.isJSON() {
		return result.WriteJSON(r.stdout, document)
	}
	text, err := manifest.YAML(document)
	switch {
	case err != nil:
		return err
	case term.EscapeLines(string(text)) != string(text):
		// Escaping would change a block of text. JSON is YAML too, and has no blocks.
		return result.WriteJSON(r.stdout, document)
	}
	_, err = mask.Bypass(r.stdout).Write(text)
	return err
}
