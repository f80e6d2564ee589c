package suite

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
)

// ownedValues are the release values that a real controller decides for itself.
var ownedValues = []string{
	"render.templates", "render.producers", "render.gates", "render.nodeConfig", "render.merge",
	"operator.producers", "operator.render", "operator.rollout",
	"payload.operatorVersion", "payload.controllerVersion",
}

// keptControllers are those of the model that run beside a real controller.
var keptControllers = []string{"network", "operator", "config"}

// whyNotReal says why a case cannot be played on a real controller of the given
// release, or is empty if it can.
func whyNotReal(c scenario.Case, release string) string {
	if len(c.Extras.Templates)+len(c.Extras.Producers) > 0 {
		return "it adds templates or producers, which a real controller cannot be given"
	}
	steps := slices.Concat(c.Install.Steps, c.Steps)
	for _, step := range steps {
		if name := replacedControllerOf(step); name != "" {
			return "it acts on the model's " + name + " controller, which the real one replaces"
		}
	}
	if c.Variant == scenario.BugVariant || c.Variant == scenario.FixedVariant {
		return ""
	}
	for _, values := range c.Values {
		for _, path := range ownedValues {
			if sets(values, path) {
				return "it depends on the release values " + path + ", which the binary owns"
			}
		}
	}
	if slices.ContainsFunc(steps, func(step scenario.Step) bool { return step.Upgrade != nil }) {
		return "it depends on an upgrade to another build of the controller"
	}
	// A scenario without a bug is a story that holds on any release.
	_, aboutABug := c.Source.Variants[scenario.BugVariant]
	if (aboutABug || c.Source.Variants[c.Variant].Release != "") && c.Release != release {
		return fmt.Sprintf("it depends on the controller of %s, and the binary is of %s; --release %[2]s runs it all the same", c.Release, release)
	}
	return ""
}

func replacedControllerOf(step scenario.Step) string {
	patterns := []string{step.Hold, step.Resume, step.Restart}
	if step.At != nil {
		patterns = append(patterns, step.At.Name())
	}
	for _, pattern := range patterns {
		if name := replacedController(pattern); name != "" {
			return name
		}
	}
	return ""
}

// replacedController returns a controller that pattern names and a real one replaces, if there is one.
func replacedController(pattern string) string {
	for _, name := range scenario.BuiltInControllers() {
		if pattern != "" && scenario.Matches(pattern, name) && !slices.Contains(keptControllers, name) {
			return name
		}
	}
	return ""
}

func sets(values scenario.Raw, path string) bool {
	var sections map[string]map[string]json.RawMessage
	section, key, _ := strings.Cut(path, ".")
	return json.Unmarshal(values, &sections) == nil && sections[section][key] != nil
}

func withoutOwnedValues(values scenario.Raw) scenario.Raw {
	for _, path := range ownedValues {
		if section, key, _ := strings.Cut(path, "."); sets(values, path) {
			// Both are JSON objects, so this cannot fail.
			values, _ = jsonpatch.MergePatch(values, fmt.Appendf(nil, `{%q: {%q: null}}`, section, key))
		}
	}
	return values
}

// forRealController returns the case as it is played and judged on a real
// controller of the given release: without what the binary owns, and with its
// scenario's `bug` signature in terms that hold for that release.
func forRealController(c scenario.Case, release string) scenario.Case {
	source := *c.Source
	sameRelease := func(variant string) bool { return c.Source.Case(variant, c.Platform).Release == release }
	if bug, ok := source.Variants[scenario.BugVariant]; ok {
		bug.Expect = portable(bug.Expect, sameRelease(scenario.BugVariant))
		source.Variants = maps.Clone(source.Variants)
		source.Variants[scenario.BugVariant] = bug
	}
	same := sameRelease(c.Variant)
	c.Source, c.Release, c.Expect = &source, release, portable(c.Expect, same)
	c.Values, c.Steps = slices.Clone(c.Values), slices.Clone(c.Steps)
	for i, values := range c.Values {
		c.Values[i] = withoutOwnedValues(values)
	}
	for i := range c.Steps {
		step := &c.Steps[i]
		step.Expect = portable(step.Expect, same)
		if step.Upgrade != nil {
			step.Upgrade = newPayload(*step.Upgrade, release, i+1)
		}
	}
	return c
}

// newPayload is what is left of an upgrade when the controller stays the same:
// another version of the same release, with new images.
func newPayload(upgrade scenario.Upgrade, release string, patch int) *scenario.Upgrade {
	values := fmt.Appendf(nil, `{"payload": {"version": "%s.%d"}}`, release, patch)
	if merged, err := jsonpatch.MergeMergePatches(withoutOwnedValues(scenario.Raw(upgrade.Values)), values); err == nil {
		values = merged
	}
	upgrade.Release, upgrade.Values = release, values
	return &upgrade
}

// healthyByLuck reports that the masters' config exists only because a real
// controller's render overtook one of its producers. The clock holds until the
// controller has finished, so both renders then bear the same time.
func healthyByLuck(rec *record.Record) bool {
	served := rec.Bootstrap.Rendered[mco.Master]
	var first time.Duration
	var targets []string
	for _, entry := range rec.Timeline {
		pool, ok := entry.After.(*mcfgv1.MachineConfigPool)
		if ok && pool.Name == mco.Master && pool.Spec.Configuration.Name != "" && (targets == nil || entry.At == first) {
			first, targets = entry.At, append(targets, pool.Spec.Configuration.Name)
		}
	}
	return served != nil && slices.Contains(targets, served.Name) && targets[len(targets)-1] != served.Name
}

// portable returns expectations that can be asked of a real controller. It logs
// as one process, and only in the release that they were written for are the
// operator's conditions, the wording and the paths of files sure to be the same.
func portable(expectations []scenario.Expectation, sameRelease bool) []scenario.Expectation {
	// Where a drift names the cause, a node's state is symptom enough.
	causeNamed := slices.ContainsFunc(expectations, func(e scenario.Expectation) bool { return e.Drift != nil })
	var kept []scenario.Expectation
	for _, e := range expectations {
		switch {
		case !sameRelease && (e.Operator != nil || e.Log != nil):
			continue
		case !sameRelease && e.Drift != nil && (e.Drift.Diff != "" || e.Drift.Input != ""):
			drift := *e.Drift
			drift.Path, drift.MachineConfig = "", ""
			e.Drift = &drift
		case !sameRelease && causeNamed && e.Nodes != nil && e.Nodes.State != "":
			nodes := *e.Nodes
			nodes.Reason, nodes.Log = "", ""
			e.Nodes = &nodes
		case e.Log != nil && replacedController(e.Log.From) != "":
			log := *e.Log
			log.From = ""
			e.Log = &log
		}
		kept = append(kept, e)
	}
	if len(kept) == 0 {
		return expectations // which may fail, where nothing could not
	}
	return kept
}
