package explore

import (
	"cmp"
	"encoding/json"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
)

// A trial is what one run is made of. Any part of a trial is a trial too.
type trial []piece

// piece is one input, step or fault.
type piece struct {
	// class says what sort of piece this is. Minimal trials with the same classes have the same cause.
	class string
	// text describes it for people.
	text string
	// simpler has pieces to try in its place, simplest first.
	simpler []piece

	platform string
	// order is a seed for the scheduler.
	order     uint64
	config    scenario.Raw
	manifests []scenario.Object
	// file holds the manifests. If it is empty, each has one of its own name.
	file string
	// foreign says that the model does not read them.
	foreign bool
	// duringInstall is steps that catch the install.
	duringInstall []scenario.Step

	steps []scenario.Step
	// changes says that the steps give a pool something to do.
	changes bool
	// undo follows the next change, or else ends the trial: no hold outlasts it.
	undo []scenario.Step
	// wait cuts the step before it short, so that the next one meets a rollout.
	wait *metav1.Duration
}

func (p piece) isDay2() bool { return p.steps != nil || p.wait != nil }

// setup lays the pieces out as a scenario does.
func (t trial) setup(release string) scenario.Setup {
	setup := scenario.Setup{Release: release, Platform: mco.Platforms()[0], Steps: t.day2()}
	files := map[string][]scenario.Object{}
	for _, p := range t {
		setup.Platform = cmp.Or(p.platform, setup.Platform)
		if p.file == "" {
			setup.Install.Manifests = append(setup.Install.Manifests, p.manifests...)
		} else {
			files[p.file], setup.Install.Files = p.manifests, files
		}
		setup.Install.Steps = append(setup.Install.Steps, p.duringInstall...)
		if p.config != nil {
			merged, err := jsonpatch.MergePatch([]byte(cmp.Or(string(setup.Install.Config), "{}")), p.config)
			utilruntime.Must(err)
			setup.Install.Config = merged
		}
	}
	return setup
}

func (t trial) asCase(release string) scenario.Case {
	return (&scenario.Scenario{Setup: t.setup(release)}).Case(scenario.BugVariant, "")
}

func (t trial) day2() []scenario.Step {
	var steps, undo []scenario.Step
	afterChange := false
	for _, p := range t {
		if p.wait != nil && afterChange {
			steps[len(steps)-1].Wait = p.wait
		}
		steps, undo = append(steps, p.steps...), append(undo, p.undo...)
		if afterChange = p.changes; afterChange {
			steps, undo = append(steps, undo...), nil
		}
	}
	steps = append(steps, undo...)
	// The invariants are about a cluster that has been left to settle.
	for len(steps) > 0 && steps[len(steps)-1].At != nil {
		steps = steps[:len(steps)-1]
	}
	if len(steps) > 0 {
		steps[len(steps)-1].Wait = nil
	}
	return steps
}

func (t trial) order() uint64 {
	for _, p := range t {
		if p.order != 0 {
			return p.order
		}
	}
	return 0
}

func (t trial) texts() []string {
	texts := make([]string, len(t))
	for i, p := range t {
		texts[i] = p.text
	}
	return texts
}

func (t trial) classes() []string {
	classes := make([]string, len(t))
	for i, p := range t {
		classes[i] = p.class
	}
	slices.Sort(classes)
	return slices.Compact(classes)
}

// mustJSON is for values that the generator made itself.
func mustJSON[T any](value T) scenario.Raw {
	data, err := json.Marshal(value)
	utilruntime.Must(err)
	return data
}
