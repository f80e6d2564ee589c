package suite

import (
	"fmt"
	"slices"

	"github.com/mcosim/mcosim/harness/internal/scenario"
)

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
