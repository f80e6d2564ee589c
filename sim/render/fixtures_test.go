package render

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"sigs.k8s.io/yaml"

	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/release"
)

// profile loads a release, with overrides written as the YAML under "render".
func profile(name string, overrides ...string) *release.Profile {
	var patches []json.RawMessage
	for _, override := range overrides {
		patches = append(patches, must.Get(yaml.YAMLToJSON([]byte("render: {"+override+"}"))))
	}
	return must.Get(release.Load(name, patches...))
}

// object returns a YAML document. fields follow its metadata, in flow style.
func object(kind, name, fields string) string {
	gvk := must.Get(mco.KindNamed(kind)).GVK
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}", gvk.GroupVersion(), gvk.Kind, name, fields)
}

func featureSet(name string) string {
	return object("FeatureGate", "cluster", "spec: {featureSet: '"+name+"'}")
}

func nodeConfig(spec string) string { return object("Node.config", "cluster", "spec: {"+spec+"}") }

// forMasters returns a KubeletConfig or ContainerRuntimeConfig for the master pool.
func forMasters(kind, name, spec string) string {
	selector := "machineConfigPoolSelector: {matchLabels: {" + mco.RequiredForUpgradeLabel + ": ''}}"
	return object(kind, name, "spec: {"+selector+", "+spec+"}")
}

func controllerConfig(spec string) string {
	return object("ControllerConfig", mco.ControllerConfigName, "spec: {clusterDNSIP: 172.30.0.10, "+spec+"}")
}

func onPlatform(status string) string { return "infra: {status: {platformStatus: {" + status + "}}}" }

// inputs returns the documents, with the pools and whichever other required objects they lack.
func inputs(p *release.Profile, documents ...string) mco.Objects {
	var objects mco.Objects
	documents = append(slices.Clone(documents), controllerConfig(""))
	if p.Render.Gates.FromStatus {
		documents = append(documents, featureSet(""))
	}
	for _, text := range documents {
		document := must.Get(manifest.Parse(manifest.File{Name: "test", Data: []byte("---\n" + text)}))[0]
		if next := must.Get(document.Object()); objects.Get(mco.RefOf(next)) == nil {
			objects = append(objects, next)
		}
	}
	for _, gate := range mco.All[*configv1.FeatureGate](objects) {
		gate.Status = must.Get(ObservedGates(p, gate.Spec))
	}
	for _, pool := range Pools(p) {
		objects = append(objects, pool)
	}
	return objects
}

// produce runs a side's producers in order, each seeing what the earlier ones wrote.
func produce(p *release.Profile, extras Extras, side Side, seed uint64, objects mco.Objects) (mco.Objects, error) {
	producers, err := Producers(p, extras)
	if err != nil {
		return nil, err
	}
	objects = slices.Clone(objects)
	for _, producer := range producers {
		if producer.Bootstrap != (side == Bootstrap) {
			continue
		}
		products, err := producer.Produce(objects, rand.New(rand.NewPCG(seed, 0)))
		if err != nil {
			return nil, err
		}
		for _, product := range products {
			objects = append(objects, product.Object)
		}
	}
	return objects, nil
}

func renderPool(p *release.Profile, extras Extras, side Side, pool string, objects mco.Objects) *mcfgv1.MachineConfig {
	objects = must.Get(produce(p, extras, side, 1, objects))
	selected := must.Get(Select(mco.Find[*mcfgv1.MachineConfigPool](objects, pool), mco.All[*mcfgv1.MachineConfig](objects)))
	rendered, _, err := Merge(p, pool, mco.Find[*mcfgv1.ControllerConfig](objects, mco.ControllerConfigName), selected)
	return must.Get(rendered, err)
}

func master(p *release.Profile, side Side, documents ...string) *mcfgv1.MachineConfig {
	return renderPool(p, Extras{}, side, mco.Master, inputs(p, documents...))
}

// contents maps each path and unit to its text. A unit's includes its drop-ins.
func contents(config *mcfgv1.MachineConfig) map[string]string {
	parsed := must.Get(ignition.Parse(config.Spec.Config.Raw))
	texts := map[string]string{}
	for _, file := range parsed.Storage.Files {
		texts[file.Path] = string(must.Get(ignition.Contents(file)))
	}
	for _, unit := range parsed.Systemd.Units {
		texts[unit.Name] = string(plainJSON(unit))
	}
	return texts
}

func assertDiffers(t *testing.T, a, b *mcfgv1.MachineConfig, want ...string) {
	t.Helper()
	var got []string
	first, second := contents(a), contents(b)
	for _, texts := range []map[string]string{first, second} {
		for path := range texts {
			if first[path] != second[path] {
				got = append(got, path)
			}
		}
	}
	if !reflect.DeepEqual(a.Spec.KernelArguments, b.Spec.KernelArguments) {
		got = append(got, "kernelArguments")
	}
	slices.Sort(got)
	if got = slices.Compact(got); !slices.Equal(got, want) || (a.Name == b.Name) != (len(want) == 0) {
		t.Errorf("%s and %s differ in %q, want %q", a.Name, b.Name, got, want)
	}
}
