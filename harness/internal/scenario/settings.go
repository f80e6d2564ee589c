package scenario

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"

	"github.com/mcosim/mcosim/internal/mco"
)

// Settings are what a case sets, each as JSON under a dotted path. Two cases can be compared by them.
type Settings map[string]string

// Lacking returns the paths of the settings that other does not share, sorted.
func (s Settings) Lacking(other Settings) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(path string) bool { return other[path] == s[path] })
}

// The paths of the switches that are no release values.
const (
	TemplatesSwitch = "templates"
	// ControllerProducersSwitch is the producers that stand for a part of the controller.
	ControllerProducersSwitch = "producers.inController"
	OutsideProducersSwitch    = "producers.outside"
	BootstrapViewSwitch       = "install.bootstrap"
	ClusterViewSwitch         = "install.cluster"
)

// Switches returns what a case changes in the model itself, which no user of a real cluster
// could: release values, templates, producers and the two sides' views.
func (c Case) Switches() Settings {
	s := Settings{}
	for _, values := range c.Values {
		s.addLeaves("", values)
	}
	for _, step := range c.Steps {
		if step.Upgrade != nil {
			s.addLeaves("", Raw(step.Upgrade.Values))
		}
	}
	outside := c.Extras.Outside()
	if len(outside) < len(c.Extras.Producers) {
		s[ControllerProducersSwitch] = WithoutPositions(c.Extras.Producers)
	}
	s.add(OutsideProducersSwitch, WithoutPositions(outside))
	s.add(TemplatesSwitch, WithoutPositions(c.Extras.Templates))
	s.add(BootstrapViewSwitch, WithoutPositions(c.Install.Bootstrap))
	s.add(ClusterViewSwitch, WithoutPositions(c.Install.Cluster))
	return s
}

// Inputs returns what a case gives a cluster as its user would: the install-config, the manifests and the steps.
func (c Case) Inputs() Settings {
	s := Settings{}
	for _, config := range c.Config {
		s.addLeaves("install.config", config)
	}
	s.add("install.earlyWorkers", WithoutPositions(c.Install.EarlyWorkers))
	s.add("install.registrySigner", WithoutPositions(c.Install.RegistrySigner))
	s.add("bootImage", WithoutPositions(c.BootImage))
	for _, object := range slices.Concat(append(slices.Collect(maps.Values(c.Install.Files)), c.Install.Manifests, cmp.Or(c.Install.Cluster, &View{}).Apply)...) {
		s.add("the manifest "+mco.RefOf(object.Object).String(), WithoutPositions(object))
	}
	for _, step := range c.AllSteps() {
		if step.Upgrade != nil {
			step.Upgrade = &Upgrade{} // its release and values say who has the fix
		}
		if step.Wait = nil; step.Expect == nil && step.Verb() != "" {
			s["the step "+WithoutPositions(step)] = "true"
		}
	}
	return s
}

func (s Settings) add(path, value string) {
	if !slices.Contains([]string{"null", "false", "[]", "{}", `""`}, value) {
		s[path] = value
	}
}

// addLeaves flattens a merge patch, so that an empty section counts for nothing.
func (s Settings) addLeaves(path string, patch Raw) {
	var fields map[string]Raw
	if len(patch) > 0 && (json.Unmarshal(patch, &fields) != nil || fields == nil) {
		s[path] = string(patch)
	}
	if path != "" {
		path += "."
	}
	for key, field := range fields {
		s.addLeaves(path+key, field)
	}
}

var position = regexp.MustCompile(`"\$(?:file":"[^"]*"|line":\d+),?`)

// WithoutPositions returns a part of a scenario as text that does not change with the place where it is written.
func WithoutPositions[T any](value T) string {
	data, _ := json.Marshal(value) // it was read from JSON
	return string(position.ReplaceAll(data, nil))
}
