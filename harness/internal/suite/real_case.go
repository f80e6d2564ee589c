package suite

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/mcosim/mcosim/harness/internal/scenario"
)

// ownedValues are the release values that a real controller decides for itself.
var ownedValues = []string{
	"render.templates", "render.producers", "render.gates", "render.nodeConfig", "render.merge",
	"operator.producers", "operator.render", "operator.rollout",
	"payload.operatorVersion", "payload.controllerVersion",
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
