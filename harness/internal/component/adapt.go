package component

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/prose"
)

// adapt moves the case to the build's release, with the build's values in place of those that it owns.
func (r *Resolution) adapt(build Description, values scenario.Raw) {
	c := &r.Case
	r.Dropped = build.droppedInputs(*c)
	if c.Role != scenario.OpenBug && (c.Release != build.Release || slices.Contains(build.Real, OperatorName)) {
		r.relaxSignature()
	}
	if c.Release != build.Release {
		r.Moved = append(r.Moved, "the release is "+build.Release+", not "+c.Release)
	}
	if size := c.Smallest; size != nil {
		c.Shrunk = true
		r.Moved = append(r.Moved, "the cluster has "+prose.Count(size.Masters, "master")+" and "+prose.Count(size.Workers, "worker"))
	}
	reached := c.Release
	c.Release, c.Values, c.Steps = build.Release, slices.Clone(c.Values), slices.Clone(c.Steps)
	for i := range c.Values {
		c.Values[i] = build.withoutOwned(c.Values[i])
	}
	if values != nil {
		c.Values = append(c.Values, values)
		r.Moved = append(r.Moved, "the feature gates are the build's")
	}
	for i, step := range c.Steps {
		if step.Upgrade != nil {
			reached = step.Upgrade.Release
			// The programs stay, so what is left is a new version of their release.
			next := fmt.Appendf(nil, `{"payload": {"version": "%s.%d"}}`, build.Release, i+1)
			for _, earlier := range []scenario.Raw{values, build.withoutOwned(scenario.Raw(step.Upgrade.Values))} {
				if merged, err := jsonpatch.MergeMergePatches(earlier, next); err == nil {
					next = merged
				}
			}
			c.Steps[i].Upgrade = &scenario.Upgrade{Release: build.Release, Values: next}
		}
		// An image that is as new as the cluster stays so. An older image was chosen for its age.
		if step.BootImage != nil && step.BootImage.Release == reached && reached != build.Release {
			c.Steps[i].BootImage = &scenario.BootImage{Release: build.Release, Values: step.BootImage.Values}
			r.Moved = append(r.Moved, step.Where()+": the boot image is of "+build.Release)
		}
	}
}

// droppedInputs lists what a case sets that the build decides for itself.
func (d Description) droppedInputs(c scenario.Case) (dropped []string) {
	for _, path := range c.Switches().Lacking(d.modelSwitches(c)) {
		dropped = append(dropped, path+", which the build decides")
	}
	if slices.ContainsFunc(c.Steps, func(step scenario.Step) bool { return step.Upgrade != nil }) {
		dropped = append(dropped, "an upgrade to another build")
	}
	return dropped
}

func (d Description) withoutOwned(values scenario.Raw) scenario.Raw {
	for _, path := range d.Owns {
		removal := fmt.Sprintf(`[{"op": "remove", "path": "/%s"}]`, strings.ReplaceAll(path, ".", "/"))
		patch, _ := jsonpatch.DecodePatch([]byte(removal))
		if less, err := patch.Apply(values); err == nil { // it fails where the value is not set
			values = less
		}
	}
	return values
}

// relaxSignature takes the wording out of a past bug's signature. Messages and paths change
// between releases, and a real operator names the cause only after ten minutes for each master.
func (r *Resolution) relaxSignature() {
	c := &r.Case
	drifts := slices.ContainsFunc(c.Signature, func(e scenario.Expectation) bool { return e.Drift != nil })
	var kept, relaxed []scenario.Expectation
	for _, e := range c.Signature {
		switch {
		case e.Operator != nil || e.Log != nil || drifts && e.Drift == nil:
			relaxed = append(relaxed, e)
			continue
		case e.Drift != nil && cmp.Or(string(e.Drift.Diff), e.Drift.Input) != "" && e.Drift.Path+string(e.Drift.MachineConfig) != "":
			relaxed = append(relaxed, e)
			e.Drift = &scenario.DriftCheck{Pool: e.Drift.Pool, Change: e.Drift.Change, Diff: e.Drift.Diff, Input: e.Drift.Input}
		}
		kept = append(kept, e)
	}
	if len(kept) == 0 {
		return // an empty signature could never fail
	}
	if c.Signature = kept; c.Role == scenario.PastBug {
		c.Expect = kept
		for _, e := range relaxed {
			r.Relaxed = append(r.Relaxed, e.Where()+": the wording of "+scenario.OneLine(e)+" is not checked")
		}
	}
}
