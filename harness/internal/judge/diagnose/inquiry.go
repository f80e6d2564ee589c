package diagnose

import (
	"slices"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/result"
)

// An inquiry is the search for the input behind one difference.
type inquiry struct {
	difference
	facts *facts
	// generator is the input of the MachineConfig that wrote it, if known.
	generator result.Input
	// changed and held count the differing words in each fact.
	changed, held map[*fact]int
}

// byOwnSetting finds the KubeletConfig or the like that sets a differing key.
func (c inquiry) byOwnSetting() (result.Input, bool) {
	names := slices.Clone(c.keys)
	if _, setting, found := strings.Cut(c.path, "/01-ctrcfg-"); found {
		names = append(names, setting)
	} else if !kubeletConf.MatchString(c.path) {
		return result.Input{}, false
	}
	for _, kind := range []string{"KubeletConfig", "ContainerRuntimeConfig"} {
		for _, object := range c.facts.byKind[kind] {
			if c.generator.Kind != "" && (c.generator.Kind != kind || c.generator.Name != "" && c.generator.Name != object.Name) {
				continue
			}
			for _, one := range c.facts.byObject[result.Input{Kind: kind, Name: object.Name}] {
				// The field is spec.kubeletConfig.NAME or spec.containerRuntimeConfig.NAME.
				if parts := strings.SplitN(one.Field, ".", 3); len(parts) == 3 && slices.Contains(names, parts[2]) && !one.isZeroDuration() {
					return one.Input, true
				}
			}
		}
	}
	return result.Input{}, false
}

// byChangedValue finds an input field on which the sides disagree in just the
// words in which the configs do.
func (c inquiry) byChangedValue() (result.Input, bool) {
	carrier := best(c.changed, func(f *fact) bool { return f.Kind == "ControllerConfig" })
	if carrier != nil {
		return c.behind(carrier), true
	}
	if c.route() == nil {
		if direct := best(c.changed, func(*fact) bool { return true }); direct != nil {
			return direct.Input, true
		}
	}
	return result.Input{}, false
}

// behind returns the input that a ControllerConfig field is copied from.
func (c inquiry) behind(carrier *fact) result.Input {
	for prefix, kind := range embedded {
		if field, ok := strings.CutPrefix(carrier.Field, prefix); ok {
			return singleton(kind, field)[0]
		}
	}
	candidates := routes
	if r := c.route(); r != nil {
		candidates = append([]route{*r}, routes...)
	}
	if i := slices.IndexFunc(candidates, func(r route) bool { return r.via != "" && within(carrier.Field, r.via) }); i >= 0 {
		if input, found := c.choose(candidates[i]); found {
			return input
		}
	}
	return carrier.Input
}

// route returns the first of the routes that fits the difference, or nil.
func (c inquiry) route() *route {
	for i, r := range routes {
		if r.path != nil && !r.path.MatchString(c.path) {
			continue
		}
		if r.key == nil || slices.ContainsFunc(c.keys, r.key.MatchString) || r.path != kubeletConf && slices.ContainsFunc(c.values, r.key.MatchString) {
			return &routes[i]
		}
	}
	return nil
}

// byRoute goes by where each setting is known to land.
func (c inquiry) byRoute() (result.Input, bool) {
	if r := c.route(); r != nil {
		return c.choose(*r)
	}
	return result.Input{}, false
}

// choose picks the route's input that the evidence supports best, if it supports any.
func (c inquiry) choose(r route) (result.Input, bool) {
	for _, counts := range []map[*fact]int{c.changed, c.held} {
		if one := best(counts, func(f *fact) bool { return slices.ContainsFunc(r.from, f.under) }); one != nil {
			return one.Input, true
		}
		// A bundle can come from a ConfigMap of any name.
		if one := best(counts, func(f *fact) bool { return f.Kind == "ConfigMap" }); one != nil && c.isAboutCertificates() {
			return one.Input, true
		}
	}
	if set := slices.DeleteFunc(slices.Clone(r.from), func(input result.Input) bool { return !c.facts.sets(input) }); isOneObject(set) {
		return set[0], true
	}
	// An object can matter by being there, though it sets nothing.
	return r.from[0], isOneObject(r.from) && (r.sole || c.facts.exists(r.from[0]))
}

func isOneObject(inputs []result.Input) bool {
	return len(inputs) > 0 && !slices.ContainsFunc(inputs, func(i result.Input) bool { return i.Kind != inputs[0].Kind || i.Name != inputs[0].Name })
}

func (c inquiry) isAboutCertificates() bool {
	return slices.ContainsFunc(c.values, firstCertificate.MatchString)
}

// byGenerator blames the input that the MachineConfig was generated for.
func (c inquiry) byGenerator() (result.Input, bool) {
	switch {
	case c.generator.Kind == "ControllerConfig":
		return c.byTemplate()
	case c.generator.Kind != "":
		if one := best(c.held, func(f *fact) bool { return f.under(c.generator) }); one != nil {
			return one.Input, true
		}
		return c.generator, true
	}
	return result.Input{}, false
}

// byTemplate blames the input behind the ControllerConfig fields that differ, if they all come from one.
// On a real cluster some always differ, to no effect, and the templates themselves may be the cause.
func (c inquiry) byTemplate() (result.Input, bool) {
	var inputs []result.Input
	for _, one := range c.facts.byObject[result.Input{Kind: c.generator.Kind, Name: c.generator.Name}] {
		if one.differs() && !hasOwnFile(one.Field) {
			inputs = append(inputs, c.behind(one))
		}
	}
	if inputs = slices.Compact(inputs); len(inputs) == 1 {
		return inputs[0], true
	}
	if isOneObject(inputs) && inputs[0].Kind != c.generator.Kind {
		return result.Input{Kind: inputs[0].Kind, Name: inputs[0].Name}, true
	}
	return result.Input{}, false
}

// hasOwnFile reports whether a ControllerConfig field is known to land in one place, where byRoute finds it.
func hasOwnFile(field string) bool {
	return slices.ContainsFunc(routes, func(r route) bool { return r.via == field && r.path != nil && strings.Contains(r.path.String(), "/") })
}

// asShown completes an input, and drops its field if the evidence does not show that to be set.
func (c inquiry) asShown(input result.Input) result.Input {
	input, exists := c.facts.complete(input)
	r := c.route()
	// Where only one field ever reaches a line, the line shows that field.
	inLines := !exists && r != nil && r.sole && slices.Equal(r.from, []result.Input{input})
	if !inLines && !c.facts.sets(input) && !c.isEmbedded(input) {
		input.Field = ""
	}
	return input
}

// isEmbedded reports whether the ControllerConfig has a copy of input's field.
func (c inquiry) isEmbedded(input result.Input) bool {
	for prefix, kind := range embedded {
		if kind == input.Kind {
			return c.facts.sets(result.Input{Kind: "ControllerConfig", Field: prefix + input.Field})
		}
	}
	return false
}
