// Package render is the pure part of the Machine Config Operator, which bootstrap
// and the cluster share: producers turn inputs into MachineConfigs, and Merge
// turns a pool's MachineConfigs into one whose name is a hash of its contents.
package render

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/prose"
	"github.com/mcosim/mcosim/internal/release"
)

// Producer generates objects from inputs, on one side.
type Producer struct {
	// Name is also the name of its controller.
	Name string
	// Reads are the kinds that Produce looks at. A change to one of Triggers makes it run again.
	Reads, Triggers []*mco.Kind
	// Bootstrap and Cluster say where it runs. Exactly one is set.
	Bootstrap, Cluster bool
	// Produce does not change its inputs. If only some of them are bad, it returns
	// the products of the others along with the error.
	Produce func(inputs mco.Objects, rng *rand.Rand) ([]Product, error)
}

// Product is an object that a producer wants to exist, and what it logs on writing it.
type Product struct {
	Object client.Object
	Log    string
	// Document is the JSON that a custom producer wrote. Unlike Object, it tells an empty field from one that is not set.
	Document string
}

// Extras are a scenario's additions to a release.
type Extras struct {
	// Templates add files and units to the base MachineConfigs, or replace some.
	Templates []Template `json:"templates,omitempty"`
	// Producers run beside the release's own, or in place of one.
	Producers []CustomProducer `json:"producers,omitempty"`
}

// Outside returns the custom producers that stand for other operators.
// The rest stand for parts of the controller, and a real controller takes their place.
func (e Extras) Outside() []CustomProducer {
	return slices.DeleteFunc(slices.Clone(e.Producers), func(p CustomProducer) bool {
		return p.InController || slices.Contains(mco.Producers(), p.Name)
	})
}

// Side is one of the two places where configs are rendered.
type Side string

// The sides.
const (
	Bootstrap Side = "bootstrap"
	Cluster   Side = "cluster"
)

// sidesOf returns the listed sides, or both if none is.
func sidesOf(listed []Side) ([]Side, error) {
	if err := checkChoices("side", listed, Bootstrap, Cluster); err != nil {
		return nil, err
	}
	return slices.DeleteFunc([]Side{Bootstrap, Cluster}, func(side Side) bool { return !allows(listed, side) }), nil
}

// allows takes an empty list for no restriction.
func allows[T comparable](list []T, item T) bool {
	return len(list) == 0 || slices.Contains(list, item)
}

func checkChoices[T ~string](what string, chosen []T, valid ...T) error {
	for _, choice := range chosen {
		if slices.Contains(valid, choice) {
			continue
		}
		names := make([]string, len(valid))
		for i, name := range valid {
			names[i] = string(name)
		}
		return prose.Unknown(what, string(choice), names)
	}
	return nil
}

var errNoControllerConfig = errors.New("could not get ControllerConfig " + mco.ControllerConfigName)

// run is one call of a built-in producer.
type run struct {
	profile   *release.Profile
	side      Side
	templates []compiledTemplate
	inputs    mco.Objects
	cc        *mcfgv1.ControllerConfig
	pools     []*mcfgv1.MachineConfigPool
}

type builtIn struct {
	name    string
	rules   release.Producer
	produce func(*run) ([]Product, error)
	// selectsPools says that its inputs wait for a pool that they match.
	selectsPools bool
}

func builtIns(rules *release.Producers) []builtIn {
	return []builtIn{
		{mco.TemplateProducer, rules.Template, (*run).baseConfigs, false},
		{mco.RegistriesProducer, rules.Registries, (*run).registries, false},
		{mco.ContainerRuntimeProducer, rules.ContainerRuntime, (*run).containerRuntimeConfigs, true},
		{mco.FeatureGateProducer, rules.FeatureGate, (*run).featureGate, false},
		{mco.NodeConfigProducer, rules.NodeConfig, (*run).nodeConfig, false},
		{mco.KubeletConfigProducer, rules.KubeletConfig, (*run).kubeletConfigs, true},
	}
}

// Producers returns the producers of a release in the order that bootstrap runs
// them: added ones first, since they may write the inputs of the rest. One that
// runs on both sides is listed once for each, as it may not see the same on both.
func Producers(p *release.Profile, extras Extras) ([]Producer, error) {
	templates, err := withBuiltInTemplates(extras.Templates)
	if err != nil {
		return nil, exit.BadInput.Wrap(err)
	}
	custom, err := customProducers(p, extras.Producers)
	if err != nil {
		return nil, exit.BadInput.Wrap(err)
	}
	var own []Producer
	for _, b := range builtIns(&p.Render.Producers) {
		if at := slices.IndexFunc(custom, func(sides []Producer) bool { return sides[0].Name == b.name }); at >= 0 {
			own = append(own, custom[at]...)
			custom = slices.Delete(custom, at, at+1)
			continue
		}
		for _, side := range b.sides() {
			producer, err := b.on(side, p, templates)
			if err != nil {
				return nil, fmt.Errorf("release values of producer %s: %w", b.name, err)
			}
			own = append(own, producer)
		}
	}
	return append(slices.Concat(custom...), own...), nil
}

// OutsideProducers returns only the producers that stand for other operators.
func OutsideProducers(p *release.Profile, extras Extras) ([]Producer, error) {
	custom, err := customProducers(p, extras.Outside())
	return slices.Concat(custom...), exit.BadInput.Wrap(err)
}

func (b builtIn) sides() []Side {
	switch b.rules.Runs {
	case release.RunsOnBoth:
		return []Side{Bootstrap, Cluster}
	case release.RunsInCluster:
		return []Side{Cluster}
	}
	return nil
}

func (b builtIn) on(side Side, p *release.Profile, templates []compiledTemplate) (Producer, error) {
	reads := b.rules.Reads
	if side == Bootstrap {
		reads = without(reads, b.rules.BootstrapIgnores)
	}
	triggers := append(without(reads, b.rules.DoesNotWatch), "ControllerConfig")
	if b.selectsPools {
		triggers = append(triggers, "MachineConfigPool")
	}
	return newProducer(b.name, side, reads, triggers, func(inputs mco.Objects, _ *rand.Rand) ([]Product, error) {
		r := &run{
			profile: p, side: side, templates: templates, inputs: inputs,
			cc:    mco.Find[*mcfgv1.ControllerConfig](inputs, mco.ControllerConfigName),
			pools: mco.All[*mcfgv1.MachineConfigPool](inputs),
		}
		if r.cc == nil {
			return nil, errNoControllerConfig
		}
		return b.produce(r)
	})
}

// newProducer hides from produce every kind that it does not declare.
func newProducer(name string, side Side, reads, triggers []string, produce func(mco.Objects, *rand.Rand) ([]Product, error)) (Producer, error) {
	readKinds, err := kindsNamed(withCommonReads(reads))
	if err != nil {
		return Producer{}, err
	}
	triggerKinds, err := kindsNamed(triggers)
	return Producer{
		Name: name, Reads: readKinds, Triggers: triggerKinds,
		Bootstrap: side == Bootstrap, Cluster: side == Cluster,
		Produce: func(inputs mco.Objects, rng *rand.Rand) ([]Product, error) {
			unread := func(object client.Object) bool { return !slices.Contains(readKinds, mco.KindOf(object)) }
			return produce(slices.DeleteFunc(slices.Clone(inputs), unread), rng)
		},
	}, err
}

func withCommonReads(reads []string) []string {
	return append([]string{"ControllerConfig", "MachineConfigPool"}, reads...)
}

func kindsNamed(names []string) ([]*mco.Kind, error) {
	var kinds []*mco.Kind
	for _, name := range unique(names) {
		kind, err := mco.KindNamed(name)
		if err != nil {
			return nil, err
		}
		kinds = append(kinds, kind)
	}
	return kinds, nil
}

func without(items, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(unwanted, item) })
}
