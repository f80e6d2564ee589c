package scaffold

import (
	"context"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/harness/internal/command/check"
	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

// healthyVariant stands in for `bug` where nothing goes wrong.
const healthyVariant = "install"

// replay builds the scenario of an installer directory or of evidence.
func (d *Draft) replay(ctx context.Context, request Request) error {
	src, err := read(ctx, request)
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
	src.findOrigins()
	plain := guess{manifests: publishable(src.Placed(), generatedManifests(bugOf(s)), src.origins), config: s.Install.Config}
	chosen := plain
	var played trial
	if src.seen != nil {
		chosen, played, err = d.fit(ctx, s, src, request.Known, plain)
	} else if played, err = try(ctx, bugOf(plain.in(s)), mco.Master); err == nil {
		chosen.Expect, err = played.outcome(), unplayableStop(src.Install, played)
		if played.healthy() && failsUnmasked(ctx, s, plain, src) {
			d.note("The install fails only with the real contents of its files, which a scenario withholds.")
			chosen.Expect = unhealthy()
		}
	}
	if err != nil {
		return err
	}
	bug := chosen.Variant
	reproduced := played.meets(bug.Expect)
	s = simplify(ctx, chosen.in(s), chosen.manifests, played)

	s.Summary = summary(bug.Expect)
	switch {
	case bug.Expect[0].Healthy:
		s.Variants = map[string]scenario.Variant{healthyVariant: bug}
	case reproduced:
		d.addFixed(ctx, &s, played.pool)
	}
	if !reproduced {
		d.note("The model does not reproduce what the evidence shows, so this scenario fails until it has what is missing: release values, a side's view, or steps.")
	}
	d.nameIdleManifests(ctx, s)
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
	case slices.Contains(release.Names(), src.Release):
		d.Release = src.Release
	default:
		d.note("Assumed: release %s, since the inputs name none that mcosim knows; --release chooses another.", d.Release)
	}
}

// failsUnmasked reports whether the install is unhealthy once its MachineConfigs have their real contents back.
func failsUnmasked(ctx context.Context, s scenario.Scenario, g guess, src *source) bool {
	g.manifests = slices.Clone(g.manifests)
	for _, original := range src.Placed() {
		_, isConfig := original.Object.(*mcfgv1.MachineConfig)
		if i := slices.IndexFunc(g.manifests, sameObject(original.Object)); isConfig && i >= 0 {
			g.manifests[i].Object = original.Object
		}
	}
	played, err := try(ctx, bugOf(g.in(s)), mco.Master)
	return err == nil && !played.healthy()
}

// unplayableStop refuses an install that ends on a file which no scenario can hold, such as a List.
func unplayableStop(install *check.Install, played trial) error {
	profile, err := played.Profile()
	if err != nil || played.record.Bootstrap.Error != "" {
		return err
	}
	stops, err := install.Stops(profile)
	if len(stops) > 0 {
		return exit.BadInput.Errorf("%w. %s", stops[0], stops[0].Cure)
	}
	return err
}

// addFixed looks for the first release, as shipped, in which the install is healthy and the pool does not drift.
func (d *Draft) addFixed(ctx context.Context, s *scenario.Scenario, pool string) {
	candidates := []scenario.Variant{{Expect: healthy()}}
	generated := generatedManifests(bugOf(*s))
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
			if played, err := try(ctx, s.Case(scenario.FixedVariant, ""), pool); err == nil && played.healthy() && len(played.causes) == 0 {
				return
			}
		}
	}
	delete(s.Variants, scenario.FixedVariant)
	d.note("No later release is healthy with these inputs, so there is no fixed variant.")
}

// nameIdleManifests adds a check for each manifest that has no effect, since the case would fail without one.
func (d *Draft) nameIdleManifests(ctx context.Context, s scenario.Scenario) {
	for _, name := range s.VariantNames() {
		played, err := try(ctx, s.Case(name, ""), mco.Master)
		if err != nil {
			continue // verify reports it
		}
		variant := s.Variants[name]
		for _, failure := range expect.Unearned(played.Case, played.record) {
			object, _, _ := strings.Cut(failure.Wanted, " ")
			check := scenario.Expectation{Object: &scenario.ObjectCheck{Name: scenario.Reference(object)}}
			if _, err := mco.ParseRef(object); err == nil && played.meets(append(slices.Clone(variant.Expect), check)) {
				variant.Expect = append(variant.Expect, check)
				d.note("%s has no effect in variant %s: %s.", object, name, failure.Got)
			}
		}
		s.Variants[name] = variant
	}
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
