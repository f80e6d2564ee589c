package component

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mask"
)

// Change is one thing that Resolve did to a case.
type Change struct {
	Kind ChangeKind
	Text string
}

// ChangeKind says what a Change costs.
type ChangeKind int

// The kinds of change.
const (
	// Moved puts the build's own release or values in the place of the profile's.
	Moved ChangeKind = iota
	// Dropped leaves out an input that a real program decides for itself.
	Dropped
	// Relaxed leaves out or loosens an expectation.
	Relaxed
)

// Texts returns the text of each change of these kinds, in a list that is never nil.
func (r Resolution) Texts(kinds ...ChangeKind) []string {
	texts := []string{}
	for _, change := range r.Changes {
		if slices.Contains(kinds, change.Kind) {
			texts = append(texts, change.Text)
		}
	}
	return texts
}

func (r *Resolution) note(kind ChangeKind, format string, args ...any) {
	r.Changes = append(r.Changes, Change{kind, mask.Text(fmt.Sprintf(format, args...))})
}

// adapt moves the case to the build's release, with the build's values in place of those that it owns.
func (r *Resolution) adapt(build Description, values scenario.Raw) {
	c := &r.Case
	for _, input := range build.droppedInputs(*c) {
		r.note(Dropped, "it is played without %s", input)
	}
	if c.Role != scenario.OpenBug && (c.Release != build.Release || slices.Contains(build.Real, OperatorName)) {
		r.relaxSignature()
	}
	if c.Release != build.Release {
		r.note(Moved, "it is played in %s, not %s", build.Release, c.Release)
	}
	reached := c.Release
	c.Release, c.Values, c.Steps = build.Release, slices.Clone(c.Values), slices.Clone(c.Steps)
	for i := range c.Values {
		c.Values[i] = build.withoutOwned(c.Values[i])
	}
	if values != nil {
		c.Values = append(c.Values, values)
		r.note(Moved, "it has the build's own feature gates")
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
			r.note(Moved, "%s: the boot image is of %s", step.Where(), build.Release)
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
			r.note(Relaxed, "%s: the wording of %s is not checked", e.Where(), scenario.OneLine(e))
		}
	}
}
