package explore

import (
	"context"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/component/model"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/harness/internal/suite"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/release"
)

// The model of one release stands in for a build, so that the two can be made to differ.
func TestABuildIsHeldAgainstTheModel(t *testing.T) {
	const broken, fixed = "4.6", "4.9"
	gate := featureGate("LatencySensitive").atInstall()
	whole := trial{{class: "platform", text: "platform gcp", platform: "gcp"}, gate, (&generator{}).scaleUp()}
	for _, test := range []struct {
		model, build                string
		finds, onlyOnBuild, differs bool
	}{
		{model: broken, build: broken, finds: true},
		{model: fixed, build: broken, finds: true, onlyOnBuild: true, differs: true},
		{model: broken, build: fixed, differs: true},
		{model: fixed, build: fixed},
	} {
		s, standIn := must.Get(newSearch(Options{Release: test.model, Runs: 1})), must.Get(newSearch(Options{Release: test.build, Runs: 1}))
		build, plays := newSubject(test.model), 0
		build.play = func(ctx context.Context, c scenario.Case, order uint64) (*record.Record, error) {
			plays++
			return standIn.model.play(ctx, c, order)
		}
		findings, differences, err := s.onBoth(t.Context(), build, whole)
		if err != nil || (len(findings) > 0) != test.finds || strings.Contains(strings.Join(differences, ""), "kubelet.conf") != test.differs {
			t.Fatalf("%+v: got %+v, %q, %v", test, findings, differences, err)
		}
		if test.finds && (!slices.Equal(findings[0].Inputs, []string{gate.text}) || findings[0].OnlyOnBuild != test.onlyOnBuild) {
			t.Errorf("%+v: got %+v", test, findings[0])
		}
		if !test.onlyOnBuild && plays > 2 {
			t.Errorf("%+v: the build played %d times, though the model could shrink the case", test, plays)
		}
	}
}

func TestAFailureThatComesAndGoesIsAFinding(t *testing.T) {
	s, broken := must.Get(newSearch(Options{Release: "4.9", Runs: 1})), must.Get(newSearch(Options{Release: "4.6", Runs: 1}))
	build, plays := newSubject("4.9"), 0
	build.tries = 2
	build.play = func(ctx context.Context, c scenario.Case, order uint64) (*record.Record, error) {
		if plays++; plays == 1 {
			return broken.model.play(ctx, c, order)
		}
		return s.model.play(ctx, c, order)
	}
	g := &generator{}
	findings, _, err := s.onBoth(t.Context(), build, trial{featureGate("LatencySensitive").atInstall(), g.scaleUp(), g.scaleUp(), g.scaleUp()})
	// The run, the install alone, the tries and the replay.
	if err != nil || len(findings) != 1 || !findings[0].Intermittent || plays > 3+build.tries {
		t.Errorf("after %d plays: %+v, %v", plays, findings, err)
	}
}

// closedController offers no points, as a real one does.
type closedController struct{ component.Component }

func (closedController) Describe() component.Description {
	return component.Description{Build: "a build"}
}

func TestNoRunActsInsideARealProgram(t *testing.T) {
	build := model.Set()
	build.Controller = closedController{build.Controller}
	s := must.Get(newSearch(Options{Release: "4.20", Runs: 1, Build: &suite.Options{Components: build}}))
	for number := range 200 {
		played := s.trialOf(number)
		if skip := s.Build.Resolve(played.asCase(s.Release)).Skip; skip != nil {
			t.Fatalf("run %d: %s", number, skip.Reason)
		}
	}
}

func TestARealControllerGetsKindsThatTheModelLacks(t *testing.T) {
	build := model.Set()
	build.Controller = closedController{build.Controller}
	s := must.Get(newSearch(Options{Release: "5.0", Runs: 1, Build: &suite.Options{Components: build}}))
	kinds := map[string]trial{}
	for number := range 200 {
		if played := s.trialOf(number); len(played) > 0 && played[0].foreign {
			kinds[played[0].class] = played[:1]
		}
	}
	if len(kinds) != 2 {
		t.Fatalf("got %v", kinds)
	}
	// This build reacts to them, and the model cannot be blamed for that.
	standIn := newSubject(s.Release)
	standIn.play = func(ctx context.Context, _ scenario.Case, order uint64) (*record.Record, error) {
		return s.model.play(ctx, trial{(&generator{}).scaleUp()}.asCase(s.Release), order)
	}
	for kind, played := range kinds {
		if _, differences, err := s.onBoth(t.Context(), standIn, played); err != nil || differences != nil {
			t.Errorf("%s: got %q, %v", kind, differences, err)
		}
		blame := &scenario.DriftCheck{Input: mco.RefOf(played[0].manifests[0].Object).String()}
		written := &scenario.Scenario{
			APIVersion: scenario.APIVersion, Kind: scenario.Kind, Name: "finding", Setup: played.setup(s.Release),
			Variants: map[string]scenario.Variant{"bug": {Expect: []scenario.Expectation{{Drift: blame}}}},
		}
		if _, err := scenario.Parse("finding.yaml", must.Get(scenario.Marshal(written))); err != nil {
			t.Errorf("%s cannot be named as the cause of a drift: %v", kind, err)
		}
	}
}

func TestEveryKindThatIsReadIsGeneratedAndInEitherOrder(t *testing.T) {
	profile := must.Get(release.Load(slices.Max(release.Names())))
	ungiven := sets.New((&generator{profile: profile}).kinds()...)
	unreversed := sets.New("MachineConfig", "ClusterImagePolicy", "ImageDigestMirrorSet")
	for number := 0; number < 3000 && len(ungiven)+len(unreversed) > 0; number++ {
		manifests := slices.DeleteFunc(generate(profile, 1, number, 0), func(p piece) bool { return p.manifests == nil })
		for _, p := range manifests {
			first := mco.RefOf(p.manifests[0].Object)
			ungiven.Delete(first.Kind.Name())
			for _, other := range manifests {
				if second := mco.RefOf(other.manifests[0].Object); first.Kind == second.Kind && first.Name < second.Name && other.file != "" && other.file < p.file {
					unreversed.Delete(first.Kind.Name())
				}
			}
		}
	}
	for kind := range ungiven {
		t.Errorf("no run has a %s", kind)
	}
	for kind := range unreversed {
		t.Errorf("no run has two of %s in files that sort the other way", kind)
	}
}
