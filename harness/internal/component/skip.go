package component

import (
	"fmt"
	"slices"

	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/render"
)

// SkipReason says why this set cannot play a case, or is empty if it can.
func (s Set) SkipReason(c scenario.Case) string {
	d := s.combined()
	replaces := func(p render.CustomProducer) bool { return slices.Contains(mco.Producers(), p.Name) }
	if slices.Contains(d.Owns, "render.producers") && (len(c.Extras.Templates) > 0 || slices.ContainsFunc(c.Extras.Producers, replaces)) {
		return "it adds templates or replaces a producer, which a real controller does not allow"
	}
	if names := release.Names(); c.Until != "" && slices.Index(names, d.Release) > slices.Index(names, c.Until) {
		return "what it checks ended with " + c.Until + ", and the build is of " + d.Release
	}
	steps := slices.Concat(c.Install.Steps, c.Steps)
	for _, step := range steps {
		if reason := d.lacksPointOf(step); reason != "" {
			return reason
		}
	}
	if d.Release == "" || slices.Contains([]string{scenario.BugVariant, scenario.FixedVariant, scenario.GateVariant}, c.Variant) {
		return ""
	}
	if reason := s.Alters(c); reason != "" {
		return reason
	}
	// A scenario without a bug is a story that holds on any release.
	_, aboutABug := c.Source.Variants[scenario.BugVariant]
	if (aboutABug || c.Source.Variants[c.Variant].Release != "") && c.Release != d.Release {
		return fmt.Sprintf("it depends on the controller of %s, and the binary is of %s; --release %[2]s runs it all the same",
			c.Release, d.Release)
	}
	return ""
}

// Alters says what Adapt would take from the inputs of a case, its release aside. It is empty if nothing.
func (s Set) Alters(c scenario.Case) string {
	for _, values := range c.Values {
		for _, path := range s.combined().Owns {
			if sets(values, path) {
				return "it depends on the release values " + path + ", which the binary owns"
			}
		}
	}
	if slices.ContainsFunc(c.Steps, func(step scenario.Step) bool { return step.Upgrade != nil }) {
		return "it depends on an upgrade to another build of the controller"
	}
	return ""
}

func (d Description) lacksPointOf(step scenario.Step) string {
	patterns := []string{step.Hold, step.Resume, step.Restart}
	var point string
	if step.At != nil {
		point = step.At.Name()
	}
	if slices.Contains(machine.Steps(), point) && !slices.Contains(d.Points, point) {
		return "it acts at the step " + point + ", which cannot be seen from outside this daemon"
	}
	if step.Fail != nil && !slices.Contains(d.Faults, step.Fail.Step) {
		return "it fails the step " + step.Fail.Step + ", which cannot be done to this daemon from outside"
	}
	for _, pattern := range append(patterns, point) {
		if name := d.absentController(pattern); name != "" {
			return "it acts on the model's " + name + " controller, which the real one replaces"
		}
	}
	return ""
}

// absentController returns a controller that pattern names and that no component offers, if there is one.
func (d Description) absentController(pattern string) string {
	for _, name := range append(mco.SubControllers(), mco.Operator) {
		if pattern != "" && scenario.Matches(pattern, name) && !slices.Contains(d.Points, name) {
			return name
		}
	}
	return ""
}
