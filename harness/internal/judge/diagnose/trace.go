package diagnose

import (
	"slices"
	"strings"
	"sync"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/mco"
)

// A tracer follows differences back to MachineConfigs and inputs. It indexes
// the two sides once, and only if something differs.
type tracer struct {
	sides   [2]Side
	writers func() [2]writers
	facts   func() *facts
}

func newTracer(first, second Side) *tracer {
	sides := [2]Side{first, second}
	return &tracer{
		sides:   sides,
		writers: sync.OnceValue(func() [2]writers { return [2]writers{indexWriters(first.Sources), indexWriters(second.Sources)} }),
		facts:   sync.OnceValue(func() *facts { return gatherFacts(sides) }),
	}
}

func (t *tracer) trace(d difference) (machineConfig string, input *result.Input) {
	writer := writerOf(t.writers(), d)
	if writer != nil {
		machineConfig = writer.Name
	}
	if d.change == result.Order && slices.Contains([]string{files, units, users}, d.path) {
		return machineConfig, nil // the names of the sources decide this order, not an input
	}
	generator, isGenerated := generatorOf(writer)
	if writer != nil && !isGenerated {
		return machineConfig, t.authored(writer, d)
	}
	if pool := t.doubledPool(writer, d); pool != nil {
		return machineConfig, pool
	}
	c := inquiry{difference: d, facts: t.facts(), generator: generator}
	c.changed, c.held = c.facts.holders(telling(slices.Concat(d.values, gateNames(d.keys))))
	// From the strongest evidence to the weakest.
	for _, method := range []func() (result.Input, bool){c.byOwnSetting, c.byChangedValue, c.byRoute, c.byGenerator} {
		if found, ok := method(); ok {
			found = c.asShown(found)
			return machineConfig, &found
		}
	}
	return machineConfig, nil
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

// doubledPool blames a pool that bootstrap read twice for generated arguments that it merged twice.
func (t *tracer) doubledPool(writer *source, d difference) *result.Input {
	if writer == nil || d.section != "kernelArguments" {
		return nil
	}
	pools := slices.DeleteFunc(mco.All[*mcfgv1.MachineConfigPool](t.sides[0].Inputs), func(pool *mcfgv1.MachineConfigPool) bool {
		return pool.Name != writer.Labels[mco.RoleLabel]
	})
	own := writer.Spec.KernelArguments
	if len(pools) < 2 || slices.ContainsFunc(own, func(arg string) bool { return !slices.Contains(t.sides[1].Rendered.Spec.KernelArguments, arg) }) {
		return nil
	}
	return &result.Input{Kind: "MachineConfigPool", Name: pools[0].Name, Field: "metadata.name", File: fileOf(t.sides, mco.RefOf(pools[0]))}
}

func gateNames(keys []string) []string {
	var names []string
	for _, key := range keys {
		if name, isGate := strings.CutPrefix(key, "featureGates."); isGate {
			names = append(names, name)
		}
	}
	return names
}

// generatorOf returns the input that a MachineConfig was generated for, going
// by its name and its owner.
func generatorOf(writer *source) (input result.Input, generated bool) {
	if writer == nil {
		return input, false
	}
	for _, generator := range generators {
		if generator.name.MatchString(writer.Name) {
			input, generated = generator.from, true
			break
		}
	}
	for _, owner := range writer.OwnerReferences {
		if !generated || owner.Kind == input.Kind {
			input.Kind, input.Name = owner.Kind, owner.Name
			return input, true
		}
	}
	return input, generated
}

// authored is the input for a MachineConfig that nothing generated: itself.
func (t *tracer) authored(writer *source, d difference) *result.Input {
	field := "spec." + d.section
	if strings.Contains(d.section, ".") {
		field = "spec.config." + d.section
	}
	return &result.Input{Kind: "MachineConfig", Name: writer.Name, Field: field, File: fileOf(t.sides, mco.RefOf(writer.MachineConfig))}
}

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
				if parts := strings.SplitN(one.Field, ".", 3); len(parts) == 3 && slices.Contains(names, parts[2]) && !one.isZero() {
					return one.Input, true
				}
			}
		}
	}
	return result.Input{}, false
}

func (f *fact) isZero() bool {
	return len(f.words[0]) <= 1 && len(f.words[1]) <= 1 && (f.words[0]["0s"] || f.words[1]["0s"])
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

// byTemplate blames the ControllerConfig field that differs. If none does, the templates themselves may.
func (c inquiry) byTemplate() (result.Input, bool) {
	var differing []*fact
	for _, one := range c.facts.byObject[result.Input{Kind: c.generator.Kind, Name: c.generator.Name}] {
		if one.differs() {
			differing = append(differing, one)
		}
	}
	if len(differing) == 1 {
		return c.behind(differing[0]), true
	}
	return c.generator, len(differing) > 0
}
