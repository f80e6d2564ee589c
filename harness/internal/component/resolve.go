package component

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mask"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/render"
)

// Resolution is what becomes of a case on a set of components.
type Resolution struct {
	// Case is the case to play.
	Case scenario.Case
	// Skip is nil if the case can be played.
	Skip *result.Skipped
	// Unjudged says why a real build gets neither blame nor credit for the outcome.
	// It is empty if the build is accountable, and for the model.
	Unjudged string
	// These list every way in which Case differs from the one that was written. Moved has what is now the
	// build's own, Dropped the inputs that a real program decides for itself, and Relaxed the loosened expectations.
	Moved, Dropped, Relaxed []string
}

// Resolve fits a case to a set of components and a backend. It has every rule for that, and plays nothing.
func Resolve(c scenario.Case, set Set, backend string) Resolution {
	build := set.Describe()
	r := Resolution{Case: c}
	if len(build.Real) > 0 {
		r.adapt(build, set.Values)
		r.Unjudged = build.unjudged(c)
	}
	if cause, reason := build.skip(c, backend); cause != "" {
		r.Skip = &result.Skipped{ID: c.ID, Cause: cause, Reason: reason}
	}
	return r
}

func (d Description) skip(c scenario.Case, backend string) (result.SkipCause, string) {
	switch {
	case !slices.Contains(c.Platforms, c.Platform):
		return result.OtherPlatform, "it applies only on " + strings.Join(c.Platforms, ", ")
	case c.Requires == scenario.RequiresKind && backend != c.Requires:
		return result.NeedsKind, "it needs the kind backend"
	case c.Requires == scenario.RequiresMCO && len(d.Real) == 0:
		return result.NeedsBuild, "it requires a real build; pass --mco"
	case c.Requires == scenario.RequiresMCO && d.modelled(c.Source.Components) != "":
		return result.NeedsBuild, "it requires a real " + d.modelled(c.Source.Components)
	case c.TellsProgramsApart() && !d.Needs.Workloads:
		return result.NeedsBuild, "it requires a real operator, which gives each program an account of its own"
	case len(d.Real) == 0:
		return "", ""
	case release.Before(d.Release, c.Since):
		return result.OtherRelease, "what it checks began with " + c.Since + ", and the build is of " + d.Release
	case release.Before(c.Until, d.Release):
		return result.OtherRelease, "what it checks ended with " + c.Until + ", and the build is of " + d.Release
	}
	if reason := d.hidden(c); reason != "" {
		return result.HiddenInBuild, reason
	}
	// A control or a repair tells of the bug's own build, so it is played only as it was written.
	if _, aboutABug := c.Source.Bug(); aboutABug && c.Role == scenario.NoRole {
		if dropped := d.droppedInputs(c); len(dropped) > 0 {
			return result.HiddenInBuild, "it depends on " + dropped[0]
		}
		if c.Release != d.Release {
			return result.OtherRelease, fmt.Sprintf("it was written for %s, and the build is of %s; --release %[2]s runs it all the same", c.Release, d.Release)
		}
	}
	return "", ""
}

// hidden says what a case acts on that cannot be reached inside a real program, or is empty.
func (d Description) hidden(c scenario.Case) string {
	if slices.Contains(d.Real, ControllerName) {
		replaces := func(p render.CustomProducer) bool { return slices.Contains(mco.Producers(), p.Name) }
		if len(c.Extras.Templates) > 0 || slices.ContainsFunc(c.Extras.Producers, replaces) {
			return "it adds templates or replaces a producer, which a real controller does not allow"
		}
	}
	for _, step := range c.AllSteps() {
		point := cmp.Or(step.At, &scenario.Point{}).Name()
		if slices.Contains(machine.Steps(), point) && !slices.Contains(d.Points, point) {
			return "it acts at the step " + point + ", which cannot be seen from outside this daemon"
		}
		if step.Fail != nil && !slices.Contains(d.Faults, step.Fail.Step) {
			return "it fails the step " + step.Fail.Step + ", which cannot be done to this daemon from outside"
		}
		for _, name := range append(mco.SubControllers(), mco.Operator) {
			names := func(pattern string) bool { return pattern != "" && scenario.Matches(pattern, name) }
			if !slices.Contains(d.Points, name) && slices.ContainsFunc([]string{step.Hold, step.Resume, step.Restart, point}, names) {
				return "it acts on the model's " + name + " controller, which the real one replaces"
			}
		}
	}
	return ""
}

// modelled returns the first of these components that is not a real program, or "".
func (d Description) modelled(components []string) string {
	if i := slices.IndexFunc(components, func(name string) bool { return !slices.Contains(d.Real, name) }); i >= 0 {
		return components[i]
	}
	return ""
}

// unjudged says why a case's outcome is not the build's doing, or is empty.
func (d Description) unjudged(c scenario.Case) string {
	bug, aboutABug := c.Source.Bug()
	switch name := d.modelled(c.Source.Components); {
	case slices.Contains(Names(), name):
		return "the fault lies in the " + name + ", which the model plays"
	case name != "":
		return "the fault lies outside the Machine Config Operator"
	case !aboutABug:
		return ""
	case len(c.Source.Components) == 0 && d.modelled(Names()) != "":
		return "the scenario names no components, so the fault may lie in one that the model plays"
	case bug.Role == scenario.OpenBug && release.Before(d.Release, cmp.Or(c.Since, bug.Release)):
		return "it arose after " + d.Release
	}
	// The bug has to be the only difference between the variant that shows it and the one that shows the fix.
	var withFix scenario.Settings
	if c.Role.ShowsFix() {
		if missed := missedInput(bug, c); missed != "" {
			return "the build would not meet the bug's inputs, since the variant " + c.Variant + " lacks " + missed
		}
	}
	if c.Source.FixedIn() != "" {
		withFix = d.modelSwitches(c.Source.Case(scenario.FixedVariant, ""))
	}
	if c.Role != scenario.GateFix && !maps.Equal(d.modelSwitches(bug), withFix) {
		return "the bug is switched on in a part that the model plays"
	}
	return ""
}

// missedInput names an input of the bug that the variant with the fix lacks, or is empty.
func missedInput(bug, fix scenario.Case) string {
	missed, added := bug.Inputs().Lacking(fix.Inputs()), fix.Inputs().Lacking(bug.Inputs())
	if len(missed) == 0 || fix.Role == scenario.GateFix && len(added) > 0 {
		return ""
	}
	return fmt.Sprintf("%.80s", mask.Text(missed[0]))
}

// modelSwitches returns the switches of a case that act on what the model plays.
func (d Description) modelSwitches(c scenario.Case) scenario.Settings {
	switches := c.Switches()
	maps.DeleteFunc(switches, func(path, _ string) bool { return d.owns(path) })
	return switches
}

// owns reports whether a real program decides this switch for itself.
func (d Description) owns(path string) bool {
	return slices.ContainsFunc(d.Owns, func(owned string) bool { return strings.HasPrefix(path+".", owned+".") })
}
