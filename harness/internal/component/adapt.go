package component

import (
	"cmp"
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
		values = fields[key]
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
	worded := func(variant string) bool { return d.wordedForIt(c.Source.Case(variant, c.Platform)) }
	if bug, ok := source.Variants[scenario.BugVariant]; ok {
		bug.Expect, _ = d.portable(bug.Expect, worded(scenario.BugVariant))
		source.Variants = maps.Clone(source.Variants)
		source.Variants[scenario.BugVariant] = bug
	}
	wordedForBuild := worded(c.Variant)
	reached := c.Release
	c.Source, c.Release = &source, d.Release
	c.Expect, _ = d.portable(c.Expect, wordedForBuild)
	c.Values, c.Steps = slices.Clone(c.Values), slices.Clone(c.Steps)
	for i, values := range c.Values {
		c.Values[i] = d.withoutOwned(values)
	}
	if s.Values != nil {
		c.Values = append(c.Values, s.Values)
	}
	for i := range c.Steps {
		step := &c.Steps[i]
		step.Expect, _ = d.portable(step.Expect, wordedForBuild)
		if step.Upgrade != nil {
			reached = cmp.Or(step.Upgrade.Release, reached)
			step.Upgrade = s.newPayload(*step.Upgrade, i+1)
		}
		// An image that is as new as the cluster stays so. An older one was chosen for its age.
		if step.BootImage != nil && step.BootImage.Release == reached {
			step.BootImage = &scenario.BootImage{Release: d.Release, Values: step.BootImage.Values}
		}
	}
	return c
}

// newPayload is what is left of an upgrade when the controller stays the same:
// another version of the same release, with new images.
func (s Set) newPayload(upgrade scenario.Upgrade, patch int) *scenario.Upgrade {
	d := s.combined()
	values := fmt.Appendf(nil, `{"payload": {"version": "%s.%d"}}`, d.Release, patch)
	for _, earlier := range []scenario.Raw{s.Values, d.withoutOwned(scenario.Raw(upgrade.Values))} {
		if merged, err := jsonpatch.MergeMergePatches(earlier, values); err == nil {
			values = merged
		}
	}
	upgrade.Release, upgrade.Values = d.Release, values
	return &upgrade
}
