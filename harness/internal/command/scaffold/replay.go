package scaffold

import (
	"context"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/release"
)

// healthyVariant stands in for `bug` where nothing goes wrong.
const healthyVariant = "install"

// replay builds the scenario of an installer directory or of evidence.
func (d *Draft) replay(ctx context.Context, request Request) error {
	src, err := read(request)
	if err != nil {
		return err
	}
	d.chooseRelease(request, src)
	for _, line := range src.Assumed {
		d.note("Assumed: %s.", line)
	}
	for _, line := range src.NotModelled {
		d.note("Not modelled: %s.", line)
	}

	s := scenario.Scenario{APIVersion: scenario.APIVersion, Kind: scenario.Kind, Name: request.Name}
	s.Release, s.Platform = d.Release, src.Config.PlatformName()
	if s.Install.Config, err = configPatch(*src.Config); err != nil {
		return err
	}
	manifests := publishable(src.Manifests)
	s = inFiles(s, manifests)
	played, err := try(ctx, bugOf(s))
	if err != nil {
		return err
	}
	bug := scenario.Variant{Expect: played.outcome()}
	if src.seen != nil {
		bug, played = d.fit(ctx, s, src, request.Known, played)
	}
	s.Variants = map[string]scenario.Variant{scenario.BugVariant: bug}
	reproduced := played.meets(bug.Expect)
	s = simplify(ctx, s, manifests, played)

	s.Summary = summary(bug.Expect)
	switch {
	case bug.Expect[0].Healthy:
		s.Variants = map[string]scenario.Variant{healthyVariant: bug}
	case reproduced:
		d.addFixed(ctx, &s)
	}
	if !reproduced {
		d.note("The model does not reproduce what the evidence shows, so this scenario fails until it has what is missing: release values, a side's view, or steps.")
	}
	if d.YAML, err = commented(&s, d.Notes); err != nil {
		return err
	}
	return ctx.Err()
}

func (d *Draft) chooseRelease(request Request, src *source) {
	switch {
	case request.Release != "":
	case src.seen != nil && slices.Contains(release.Names(), src.seen.Release):
		d.Release = src.seen.Release
	default:
		d.note("Assumed: release %s, since the inputs name none that mcosim knows; --release chooses another.", d.Release)
	}
}

// A guess is a `bug` variant that might show what the evidence does.
type guess struct {
	scenario.Variant
	note string
}

// fit returns the first variant that reproduces the evidence, or else a plain one that expects it.
func (d *Draft) fit(ctx context.Context, s scenario.Scenario, src *source, known []*scenario.Scenario, plain trial) (scenario.Variant, trial) {
	wanted := plain.observed(src.seen)
	if wanted == nil {
		d.note("The evidence does not show how the install ended, so what is expected is the model's outcome.")
		return scenario.Variant{Expect: plain.outcome()}, plain
	}
	if len(src.seen.Causes) == 0 && len(plain.causes) > 0 && !wanted[0].Healthy {
		d.note("The evidence lacks one of the two configs, so the causes are the model's.")
	}
	if plain.meets(wanted) {
		return scenario.Variant{Expect: wanted}, plain
	}
	for _, g := range slices.Concat(borrowedValues(src, known), clusterView(src)) {
		s.Variants = map[string]scenario.Variant{scenario.BugVariant: g.Variant}
		played, err := try(ctx, bugOf(s))
		if err != nil {
			continue
		}
		if g.Expect = played.observed(src.seen); played.meets(g.Expect) {
			d.note("Release %s as shipped does not show this, so %s.", d.Release, g.note)
			return g.Variant, played
		}
	}
	return scenario.Variant{Expect: wanted}, plain
}

// borrowedValues guesses that the build behaves like that of a known bug with the same signature.
func borrowedValues(src *source, known []*scenario.Scenario) []guess {
	var guesses []guess
	for _, s := range known {
		if !slices.Contains(src.seen.Scenarios, s.Name) {
			continue
		}
		values := []byte("{}")
		for _, patch := range bugOf(*s).Values {
			if merged, err := jsonpatch.MergeMergePatches(values, patch); len(patch) > 0 && err == nil {
				values = merged
			}
		}
		g := guess{note: "bug has the release values of " + s.Name + ", whose signature is the same"}
		g.Values = values
		guesses = append(guesses, g)
	}
	return guesses
}

// clusterView guesses that something outside the model changed the cluster's inputs.
func clusterView(src *source) []guess {
	var view scenario.View
	var names []string
	for _, object := range src.evidence.Cluster {
		name := mco.KindOf(object).GVK.Kind + "/" + object.GetName()
		for _, cause := range src.seen.Causes {
			if inputOf(cause) == name && !slices.Contains(names, name) {
				view.Apply, names = append(view.Apply, asManifest(object)), append(names, name)
			}
		}
	}
	if len(names) == 0 {
		return nil
	}
	g := guess{note: "in bug the cluster starts with its own copy of " + strings.Join(names, ", ") + "; find out what wrote it"}
	g.Install.Cluster = &view
	return []guess{g}
}

// addFixed looks for the first release, as shipped, in which the install is healthy.
func (d *Draft) addFixed(ctx context.Context, s *scenario.Scenario) {
	candidates := []scenario.Variant{{Expect: healthy()}}
	generated := generatedObjects(bugOf(*s))
	own := slices.DeleteFunc(slices.Clone(s.Install.Manifests), func(m scenario.Object) bool { return isInstallers(m.Object, generated) })
	if len(own) < len(s.Install.Manifests) {
		regenerated := scenario.Variant{Summary: "With the manifests that this release's installer writes.", Expect: healthy()}
		regenerated.Install.Manifests = own
		candidates = append(candidates, regenerated)
	}
	names := release.Names()
	for _, name := range names[slices.Index(names, s.Release):] {
		for _, fixed := range candidates {
			if name != s.Release {
				fixed.Release = name
			}
			s.Variants[scenario.FixedVariant] = fixed
			if played, err := try(ctx, s.Case(scenario.FixedVariant, "")); err == nil && played.healthy() {
				return
			}
		}
	}
	delete(s.Variants, scenario.FixedVariant)
	d.note("No later release is healthy with these inputs, so there is no fixed variant.")
}

func summary(expectations []scenario.Expectation) string {
	last := expectations[len(expectations)-1]
	switch {
	case last.Healthy:
		return "This install is healthy."
	case last.Drift != nil && last.Drift.Input != "":
		return "Bootstrap and the cluster render " + last.Drift.Input + " differently."
	case last.Drift != nil:
		return "Bootstrap and the cluster render different configs."
	}
	return "This cluster does not become healthy."
}
