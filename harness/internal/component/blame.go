package component

import (
	"encoding/json"
	"maps"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/render"
)

// Unjudged says why a case's outcome is the model's doing, so that a real build
// gets neither blame nor credit for it. It is empty if the outcome is the build's.
func (s Set) Unjudged(c scenario.Case) string {
	source := c.Source
	_, aboutABug := source.Variants[scenario.BugVariant]
	if !aboutABug || len(s.Real()) == 0 {
		return ""
	}
	if len(source.Components) == 0 && len(s.Real()) < len(Names()) {
		return "the scenario names no components, so the fault may lie in one that the model plays"
	}
	for _, name := range source.Components {
		switch {
		case !slices.Contains(Names(), name):
			return "the fault lies outside the Machine Config Operator"
		case !slices.Contains(s.Real(), name):
			return "the fault lies in the " + name + ", which the model plays"
		}
	}
	if c.Variant == scenario.GateVariant {
		return "" // it gives the build the bug's inputs, whatever switches the bug on in the model
	}
	var withoutBug switches
	d := s.combined()
	if _, ok := source.Variants[scenario.FixedVariant]; ok {
		withoutBug = d.switchesOf(source.Case(scenario.FixedVariant, ""))
	}
	if !d.switchesOf(source.Case(scenario.BugVariant, "")).equal(withoutBug) {
		return "the bug is switched on in a part that the model plays"
	}
	return ""
}

// switches are what a case changes in the parts that the model plays.
type switches struct {
	values    scenario.Raw
	producers []render.CustomProducer
	templates []render.Template
	// views are the changes to what one side alone gets.
	views [2]*scenario.View
}

func (d Description) switchesOf(c scenario.Case) switches {
	patches := slices.Clone(c.Values)
	for _, step := range c.Steps {
		if step.Upgrade != nil {
			patches = append(patches, scenario.Raw(step.Upgrade.Values))
		}
	}
	found := switches{producers: c.Extras.Producers, templates: c.Extras.Templates, views: [2]*scenario.View{c.Install.Bootstrap, c.Install.Cluster}}
	if slices.Contains(d.Owns, "render.producers") {
		found.producers = c.Extras.Outside()
	}
	for _, patch := range patches {
		if merged, err := jsonpatch.MergeMergePatches(orEmpty(found.values), orEmpty(d.withoutOwned(patch))); err == nil {
			found.values = merged
		}
	}
	return found
}

func (a switches) equal(b switches) bool {
	return maps.Equal(leaves(a.values), leaves(b.values)) && mco.Equal(a.producers, b.producers) &&
		mco.Equal(a.templates, b.templates) && mco.Equal(a.views, b.views)
}

// Crash is the death or the stall of a real program. The case has no verdict, but the fault is the build's.
type Crash struct{ error }

func (c Crash) Unwrap() error { return c.error }

// Crashed returns a Crash, which ends a run as a fault of the environment does.
func Crashed(format string, args ...any) error {
	return Crash{exit.Environment.Errorf(format, args...)}
}

func orEmpty(values scenario.Raw) scenario.Raw {
	if len(values) == 0 {
		return scenario.Raw("{}")
	}
	return values
}

// leaves flattens a JSON object, so that an empty section counts for nothing.
func leaves(values scenario.Raw) map[string]string {
	var fields map[string]scenario.Raw
	if json.Unmarshal(orEmpty(values), &fields) != nil {
		return map[string]string{"": string(values)}
	}
	flat := map[string]string{}
	for key, field := range fields {
		for path, value := range leaves(field) {
			flat[key+"."+path] = value
		}
	}
	return flat
}
