package component

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/mcosim/mcosim/harness/internal/scenario"
)

func sets(values scenario.Raw, path string) bool {
	for key := range strings.SplitSeq(path, ".") {
		var fields map[string]json.RawMessage
		if json.Unmarshal(values, &fields) != nil || fields[key] == nil {
			return false
		}
		values = scenario.Raw(fields[key])
	}
	return true
}

func (d Description) withoutOwned(values scenario.Raw) scenario.Raw {
	for _, path := range d.Owns {
		if sets(values, path) {
			removal := "null"
			for _, key := range slices.Backward(strings.Split(path, ".")) {
				removal = fmt.Sprintf("{%q: %s}", key, removal)
			}
			// Both are JSON objects, so this cannot fail.
			values, _ = jsonpatch.MergePatch(values, []byte(removal))
		}
	}
	return values
}

// Adapt returns the case as this set plays it. With a real build, that is in
// the build's release, without the values that the build owns, and with
// expectations that hold in that release.
func (s Set) Adapt(c scenario.Case) scenario.Case {
	d := s.combined()
	if d.Release == "" {
		return c
	}
	source := *c.Source
	sameRelease := func(variant string) bool { return c.Source.Case(variant, c.Platform).Release == d.Release }
	if bug, ok := source.Variants[scenario.BugVariant]; ok {
		bug.Expect = d.portable(bug.Expect, sameRelease(scenario.BugVariant))
		source.Variants = maps.Clone(source.Variants)
		source.Variants[scenario.BugVariant] = bug
	}
	same := sameRelease(c.Variant)
	c.Source, c.Release, c.Expect = &source, d.Release, d.portable(c.Expect, same)
	c.Values, c.Steps = slices.Clone(c.Values), slices.Clone(c.Steps)
	for i, values := range c.Values {
		c.Values[i] = d.withoutOwned(values)
	}
	for i := range c.Steps {
		step := &c.Steps[i]
		step.Expect = d.portable(step.Expect, same)
		if step.Upgrade != nil {
			step.Upgrade = d.newPayload(*step.Upgrade, i+1)
		}
	}
	return c
}

// newPayload is what is left of an upgrade when the controller stays the same:
// another version of the same release, with new images.
func (d Description) newPayload(upgrade scenario.Upgrade, patch int) *scenario.Upgrade {
	values := fmt.Appendf(nil, `{"payload": {"version": "%s.%d"}}`, d.Release, patch)
	if merged, err := jsonpatch.MergeMergePatches(d.withoutOwned(scenario.Raw(upgrade.Values)), values); err == nil {
		values = merged
	}
	upgrade.Release, upgrade.Values = d.Release, values
	return &upgrade
}

// portable returns expectations that can be asked of a real controller. It logs
// as one process, and only in the release that they were written for are the
// operator's conditions, the wording and the paths of files sure to be the same.
func (d Description) portable(expectations []scenario.Expectation, sameRelease bool) []scenario.Expectation {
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
		case e.Log != nil && d.absentController(e.Log.From) != "":
			log := *e.Log
			log.From = ""
			e.Log = &log
		}
		kept = append(kept, e)
	}
	if len(kept) == 0 {
		// Keep them all: a variant with no expectations could never fail.
		return expectations
	}
	return kept
}
