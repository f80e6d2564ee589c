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
