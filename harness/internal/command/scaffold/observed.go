package scaffold

import (
	"encoding/json"
	"path"
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/harness/internal/command/explain"
	"github.com/mcosim/mcosim/harness/internal/judge/diagnose"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mask"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/render"
)

// observedViews gives each side the part of its config in which the two differ. The later
// guesses leave out ever more of the install, which may drift in the model for reasons of its own.
func observedViews(finding explain.Finding, pool string, g guess, origins mask.Origins) ([]guess, error) {
	excerpts, err := diagnose.Isolate(finding.Compared)
	if err != nil {
		return nil, err
	}
	g.Install.Bootstrap = viewOf(excerpts[0], pool, finding.Compared[0], finding.Causes, origins)
	g.Install.Cluster = viewOf(excerpts[1], pool, finding.Compared[1], finding.Causes, origins)
	g.note = "in bug each side is given the part of its config that differs"

	// The model's own copy of a file would be on the side that lacked it too.
	unwritten := g
	for _, cause := range finding.Causes {
		if (cause.Change == result.Added || cause.Change == result.Removed) && path.IsAbs(cause.Path) {
			unwritten.Templates = append(unwritten.Templates, render.Template{Path: cause.Path, When: "false"})
		}
	}
	var guesses []guess
	for _, g := range []guess{g, unwritten} {
		guesses = append(guesses, g)
		g.manifests, g.note = nil, g.note+", without the manifests"
		guesses = append(guesses, g)
		g.config, g.note = nil, g.note+" or the install-config"
		guesses = append(guesses, g)
	}
	return guesses, nil
}

// viewOf turns one side's excerpt and images into a masked view, or nil if it has nothing of its own.
func viewOf(excerpt diagnose.Excerpt, pool string, config *mcfgv1.MachineConfig, causes []result.Cause, origins mask.Origins) *scenario.View {
	var view scenario.View
	apply := func(name string, spec *mcfgv1.MachineConfigSpec) {
		if spec != nil {
			own := &mcfgv1.MachineConfig{Spec: *spec}
			own.Name, own.Labels = name, map[string]string{mco.RoleLabel: pool}
			view.Apply = append(view.Apply, asManifest(own, origins))
		}
	}
	apply("00-a-observed-order", excerpt.Order)
	apply("zz-observed", excerpt.Contents)

	differs := func(path string) bool {
		return slices.ContainsFunc(causes, func(c result.Cause) bool { return c.Path == path })
	}
	images := map[string]string{}
	if differs("osImageURL") {
		images["osImageURL"], images["baseOSContainerImage"] = config.Spec.OSImageURL, config.Spec.OSImageURL
	}
	if differs("baseOSExtensionsContainerImage") {
		images["baseOSExtensionsContainerImage"] = config.Spec.BaseOSExtensionsContainerImage
	}
	if len(images) > 0 {
		merge, _ := json.Marshal(map[string]map[string]string{"data": images}) // strings always encode
		view.Patch = []scenario.Patch{{Object: "ConfigMap/" + mco.Namespace + "/machine-config-osimageurl", Merge: origins.JSON(merge)}}
	}
	if len(view.Apply)+len(view.Patch) == 0 {
		return nil
	}
	return &view
}
