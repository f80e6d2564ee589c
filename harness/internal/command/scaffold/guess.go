package scaffold

import (
	"context"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/harness/internal/command/explain"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/installer"
)

// A guess is an install and a `bug` variant that might show what the evidence does.
type guess struct {
	scenario.Variant
	manifests []installer.Manifest
	config    scenario.Raw
	// note says what it adds to the release as shipped.
	note string
}

// in returns s with this guess as its install and its only variant.
func (g guess) in(s scenario.Scenario) scenario.Scenario {
	s.Install.Config, s.Variants = g.config, map[string]scenario.Variant{scenario.BugVariant: g.Variant}
	return inFiles(s, g.manifests)
}

// fit returns the guess that reproduces the evidence. If none does, it returns the plain one,
// which still expects what the evidence shows and so fails.
func (d *Draft) fit(ctx context.Context, s scenario.Scenario, src *source, known []*scenario.Scenario, plain guess) (guess, trial, error) {
	if findings := src.seen.Findings; len(findings) > 0 && len(findings[0].Causes) > 0 && isDrift(findings[0]) {
		return d.fitDrift(ctx, s, src, known, plain)
	}
	played, err := try(ctx, bugOf(plain.in(s)), mco.Master)
	if err != nil {
		return plain, played, err
	}
	if plain.Expect = played.observed(src.seen); plain.Expect == nil {
		d.note("The evidence does not show how the install ended, so what is expected is the model's outcome.")
		plain.Expect = played.outcome()
	} else if len(played.causes) > 0 && !plain.Expect[0].Healthy {
		d.note("The evidence lacks one of the two configs, so the causes are the model's, and may not be this cluster's.")
	}
	return plain, played, nil
}

func isDrift(f explain.Finding) bool {
	return f.Kind == explain.InstallDrift || f.Kind == explain.Comparison
}

// fitDrift is fit for a drift with known causes. It tries first the guesses that would
// explain the drift, and last those that only repeat what was seen.
func (d *Draft) fitDrift(ctx context.Context, s scenario.Scenario, src *source, known []*scenario.Scenario, plain guess) (guess, trial, error) {
	finding, pool := src.seen.Findings[0], mco.Master
	if finding.Pool == mco.Worker {
		pool, plain.Install.EarlyWorkers = mco.Worker, new(true)
	}
	observed, err := observedViews(finding, pool, plain, src.origins)
	if err != nil {
		return plain, trial{}, err
	}
	for _, g := range slices.Concat([]guess{plain}, borrowedValues(src, known, plain), inputViews(src, finding, plain), observed) {
		played, err := try(ctx, bugOf(g.in(s)), pool)
		if err != nil || !played.shows(finding.Causes) {
			continue
		}
		if g.Expect = played.drifted(finding.Causes); played.meets(g.Expect) {
			if g.note != "" {
				d.note("Release %s as shipped does not show these lines, so %s.", d.Release, g.note)
			}
			if g.Install.Bootstrap != nil || g.Install.Cluster != nil {
				d.note("That is the observed difference, and not yet its cause.")
			}
			return g, played, nil
		}
	}
	plain.Expect = trial{pool: pool}.drifted(finding.Causes)
	played, err := try(ctx, bugOf(plain.in(s)), pool)
	return plain, played, err
}

// borrowedValues guesses that the build behaves like that of a known bug with the same signature.
func borrowedValues(src *source, known []*scenario.Scenario, g guess) []guess {
	var guesses []guess
	for _, s := range known {
		if !slices.Contains(src.seen.Scenarios, s.Name) {
			continue
		}
		g.Values, g.note = []byte("{}"), "bug has the release values of "+s.Name+", whose signature is the same"
		for _, patch := range bugOf(*s).Values {
			if merged, err := jsonpatch.MergeMergePatches(g.Values, patch); len(patch) > 0 && err == nil {
				g.Values = merged
			}
		}
		guesses = append(guesses, g)
	}
	return guesses
}

// inputViews guesses that the cluster alone had its copies of the inputs behind the causes, or of the MachineConfigs.
func inputViews(src *source, finding explain.Finding, plain guess) []guess {
	var inputs, configs mco.Objects
	for _, object := range src.evidence.Cluster {
		_, isConfig := object.(*mcfgv1.MachineConfig)
		for _, cause := range finding.Causes {
			if inputOf(cause) == mco.KindOf(object).GVK.Kind+"/"+object.GetName() && !slices.Contains(inputs, object) {
				inputs = append(inputs, object)
			}
			if isConfig && cause.MachineConfig == object.GetName() && !slices.Contains(configs, object) {
				configs = append(configs, object)
			}
		}
	}
	var guesses []guess
	for _, objects := range []mco.Objects{inputs, configs} {
		if len(objects) == 0 {
			continue
		}
		g, names := plain, []string{}
		g.Install.Cluster, g.manifests = &scenario.View{}, slices.Clone(plain.manifests)
		for _, object := range objects {
			g.Install.Cluster.Apply, names = append(g.Install.Cluster.Apply, asManifest(object, src.origins)), append(names, mco.RefOf(object).String())
			if src.guessed {
				g.manifests = slices.DeleteFunc(g.manifests, sameObject(object))
			}
		}
		g.note = "in bug the cluster starts with its own copy of " + strings.Join(names, ", ")
		guesses = append(guesses, g)
	}
	return guesses
}
