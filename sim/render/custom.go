package render

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

// CustomProducer is a producer written as data: another operator that generates
// MachineConfigs or their inputs, or another build of one of the release's own.
type CustomProducer struct {
	// Name is its controller's name. With the name of a built-in producer (template,
	// registries, container-runtime, feature-gate, node-config, kubelet-config) it
	// replaces that one on both sides.
	Name string `json:"name"`
	// Reads lists the kinds that it sees besides the ControllerConfig and the pools.
	Reads []string `json:"reads,omitempty"`
	// Triggers lists the kinds whose changes make it run again in the cluster. The
	// default is reads and the ControllerConfig.
	Triggers []string `json:"triggers,omitempty"`
	// Sides limits it to bootstrap or cluster.
	Sides []Side `json:"sides,omitempty" jsonschema:"enum=bootstrap,enum=cluster"`
	// InController says that it stands for a part of the machine-config-controller.
	// A real controller takes its place, and runs beside any other custom producer.
	InController bool `json:"inController,omitempty"`
	// Template is a Go template that yields YAML documents, each an object to write.
	// It sees .pools, .controllerConfig, .side, .version and .controllerVersion, all
	// with the field names of their YAML. It has the functions of a file's template
	// and three more: all "Kind" lists inputs by name, get "Kind/name" finds one or
	// nothing, and shuffle reorders a list by the run's seed.
	Template string `json:"template"`
}

// customProducers returns, for each custom producer, its entry for each side.
func customProducers(p *release.Profile, customs []CustomProducer) ([][]Producer, error) {
	var all [][]Producer
	for i, custom := range customs {
		if slices.ContainsFunc(customs[:i], func(other CustomProducer) bool { return other.Name == custom.Name }) {
			return nil, fmt.Errorf("producer %q is defined twice", custom.Name)
		}
		producers, err := custom.build(p)
		if err != nil {
			return nil, fmt.Errorf("producer %q: %w", custom.Name, err)
		}
		all = append(all, producers)
	}
	return all, nil
}

func (c CustomProducer) build(p *release.Profile) ([]Producer, error) {
	if len(validation.IsDNS1123Label(c.Name)) > 0 {
		return nil, errors.New("the name must be lower-case letters, digits and dashes")
	}
	if strings.TrimSpace(c.Template) == "" {
		return nil, errors.New("the template is empty")
	}
	template, err := parseBounded(c.Name, c.Template, "all", "get", "shuffle")
	if err != nil {
		return nil, err
	}
	sides, err := sidesOf(c.Sides)
	if err != nil {
		return nil, err
	}
	triggers := c.Triggers
	if len(triggers) == 0 {
		triggers = append([]string{"ControllerConfig"}, c.Reads...)
	}
	var producers []Producer
	for _, side := range sides {
		producer, err := newProducer(c.Name, side, c.Reads, triggers, func(inputs mco.Objects, rng *rand.Rand) ([]Product, error) {
			return customRun{c, p, side, inputs, rng}.produce(template)
		})
		if err != nil {
			return nil, err
		}
		producers = append(producers, producer)
	}
	return producers, nil
}

// customRun is one call of a custom producer.
type customRun struct {
	CustomProducer
	profile *release.Profile
	side    Side
	inputs  mco.Objects
	rng     *rand.Rand
}

// producerData is what a custom producer's template sees.
type producerData struct {
	Pools             []*mcfgv1.MachineConfigPool `json:"pools"`
	ControllerConfig  *mcfgv1.ControllerConfig    `json:"controllerConfig"`
	Side              Side                        `json:"side"`
	Version           string                      `json:"version"`
	ControllerVersion string                      `json:"controllerVersion"`
}

func (r customRun) produce(template *boundedTemplate) ([]Product, error) {
	data, err := asValue(producerData{
		Pools: mco.All[*mcfgv1.MachineConfigPool](r.inputs), ControllerConfig: mco.Find[*mcfgv1.ControllerConfig](r.inputs, mco.ControllerConfigName),
		Side: r.side, Version: r.profile.Payload.Version, ControllerVersion: r.profile.Payload.ControllerVersion,
	})
	if err != nil {
		return nil, err
	}
	text, err := template.Execute(data, funcMap{"all": r.all, "get": r.get, "shuffle": r.shuffle})
	if err != nil {
		return nil, err
	}
	documents, err := manifest.Parse(manifest.File{Name: "output of producer " + r.Name, Data: text})
	if err != nil {
		return nil, err
	}
	var products []Product
	for _, document := range documents {
		object, err := document.Object()
		if err != nil {
			return nil, err
		}
		if object == nil {
			return nil, fmt.Errorf("%s: kind %s is not modelled", document.Where(), document.GVK.Kind)
		}
		products = append(products, Product{Object: object, Log: "Applied " + mco.RefOf(object).String(), Document: string(document.JSON)})
	}
	return products, nil
}

func (r customRun) all(name string) (any, error) {
	kind, err := mco.KindNamed(name)
	if err != nil {
		return nil, err
	}
	if err := r.mayRead(kind); err != nil {
		return nil, err
	}
	found := slices.DeleteFunc(append(mco.Objects{}, r.inputs...), func(object client.Object) bool { return mco.KindOf(object) != kind })
	slices.SortFunc(found, mco.CompareNames)
	return asValue(found)
}

func (r customRun) get(name string) (any, error) {
	ref, err := mco.ParseRef(name)
	if err != nil {
		return nil, err
	}
	if err := r.mayRead(ref.Kind); err != nil {
		return nil, err
	}
	return asValue(r.inputs.Get(ref))
}

// mayRead keeps a forgotten kind from passing for an absent object.
func (r customRun) mayRead(kind *mco.Kind) error {
	if !slices.Contains(withCommonReads(r.Reads), kind.Name()) {
		return fmt.Errorf("%s is not among the producer's reads", kind.Name())
	}
	return nil
}

func (r customRun) shuffle(list []any) []any {
	list = slices.Clone(list)
	r.rng.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

func asValue(typed any) (any, error) {
	data, err := json.Marshal(typed)
	if err != nil {
		return nil, err
	}
	return templateValue(data)
}
