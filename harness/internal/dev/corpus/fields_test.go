package corpus

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	operatorv1alpha1 "github.com/openshift/api/operator/v1alpha1"
	"sigs.k8s.io/yaml"

	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/run"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/harness/internal/suite"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/scenarios"
)

// exemptions say why parity does not set a field on a day.
type exemptions struct{ Day0, Day2 string }

// listedFields returns the fields by kind, or by object, and then by path.
func listedFields(t *testing.T) (fields map[string]map[string]exemptions) {
	must.Do(t, yaml.UnmarshalStrict(must.Get(os.ReadFile("testdata/fields.yaml")), &fields))
	return fields
}

// parityCases includes the variants that only a real build can play.
func parityCases() (cases []scenario.Case) {
	parity := must.Get(suite.Catalog{FS: scenarios.FS()}.Load("parity"))[0]
	for _, variant := range parity.VariantNames() {
		cases = append(cases, parity.Case(variant, ""))
	}
	return cases
}

// settings returns a line "OBJECT PATH=VALUE" for each value in an object or a patch.
func settings(object string, document any) (lines []string) {
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case nil:
		case map[string]any:
			for key, child := range value {
				walk(path+"."+key, child)
			}
		case []any:
			for _, item := range value {
				walk(path, item)
			}
		default:
			lines = append(lines, fmt.Sprintf("%s %s=%v", object, path[1:], value))
		}
	}
	var tree any
	_ = json.Unmarshal(must.Get(json.Marshal(document)), &tree) // it has just been encoded
	walk("", tree)
	return lines
}

// settingsByDay returns what bootstrap is given, and what the steps then add or change.
func settingsByDay(c scenario.Case) (day0, day2 []string) {
	for _, manifest := range must.Get(run.PlanOf(c)).Assets.Bootstrap {
		day0 = append(day0, settings(mco.RefOf(manifest.Object).String(), scenario.Object{Object: manifest.Object})...)
	}
	for _, step := range c.Steps {
		for _, object := range step.Apply {
			day2 = append(day2, settings(mco.RefOf(object.Object).String(), object)...)
		}
		if step.Patch != nil {
			day2 = append(day2, settings(string(step.Patch.Object), step.Patch.Merge)...)
		}
	}
	return day0, slices.DeleteFunc(day2, func(line string) bool { return slices.Contains(day0, line) })
}

func TestParitySetsEachListedFieldOnBothDays(t *testing.T) {
	var day0, day2 []string
	for _, c := range parityCases() {
		installed, changed := settingsByDay(c)
		day0, day2 = append(day0, installed...), append(day2, changed...)
	}
	for owner, fields := range listedFields(t) {
		for path, exempt := range fields {
			pattern := strings.ReplaceAll(regexp.QuoteMeta(path), `\*`, `\w+`)
			sets := regexp.MustCompile(`^` + regexp.QuoteMeta(owner) + `(/\S+)? ` + pattern + `($|[.=])`).MatchString
			check := func(day int, inputs []string, reason string) {
				switch isSet := slices.ContainsFunc(inputs, sets); {
				case !isSet && reason == "":
					t.Errorf("no variant sets %s %s on day %d; set the field and check its effect, or say why not", owner, path, day)
				case isSet && reason != "":
					t.Errorf("a variant sets %s %s on day %d; drop the reason %q", owner, path, day, reason)
				}
			}
			check(0, day0, exempt.Day0)
			check(2, day2, exempt.Day2)
		}
	}
}

// leafPaths returns the paths of the fields in an API type that have no fields of their own.
func leafPaths(path string, of reflect.Type) (paths []string) {
	for of.Kind() == reflect.Pointer || of.Kind() == reflect.Slice {
		of = of.Elem()
	}
	if of.Kind() != reflect.Struct || of.Implements(reflect.TypeFor[json.Marshaler]()) {
		return []string{path}
	}
	for field := range of.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		paths = append(paths, leafPaths(strings.TrimSuffix(path+"."+name, "."), field.Type)...)
	}
	return paths
}

// A newer openshift/api may bring a field to a type that only the Machine Config Operator reads.
func TestTheListHasEachFieldOfTheOperatorsOwnTypes(t *testing.T) {
	listed := listedFields(t)
	for kind, paths := range map[string][]string{
		"MachineConfig":            leafPaths("spec", reflect.TypeFor[mcfgv1.MachineConfigSpec]()),
		"KubeletConfig":            leafPaths("spec", reflect.TypeFor[mcfgv1.KubeletConfigSpec]()),
		"ContainerRuntimeConfig":   leafPaths("spec", reflect.TypeFor[mcfgv1.ContainerRuntimeConfigSpec]()),
		"Image":                    leafPaths("spec.registrySources", reflect.TypeFor[configv1.RegistrySources]()),
		"ImageContentSourcePolicy": leafPaths("spec", reflect.TypeFor[operatorv1alpha1.ImageContentSourcePolicySpec]()),
		"ImageDigestMirrorSet":     leafPaths("spec", reflect.TypeFor[configv1.ImageDigestMirrorSetSpec]()),
		"ImageTagMirrorSet":        leafPaths("spec", reflect.TypeFor[configv1.ImageTagMirrorSetSpec]()),
		"ClusterImagePolicy":       leafPaths("spec", reflect.TypeFor[configv1.ClusterImagePolicySpec]()),
		"ImagePolicy":              leafPaths("spec", reflect.TypeFor[configv1.ImagePolicySpec]()),
	} {
		for _, path := range paths {
			overlaps := func(entry string) bool {
				entry, _, _ = strings.Cut(entry, "=")
				return strings.HasPrefix(path+".", entry+".") || strings.HasPrefix(entry, path+".")
			}
			if !slices.ContainsFunc(slices.Collect(maps.Keys(listed[kind])), overlaps) {
				t.Errorf("fields.yaml lacks %s %s", kind, path)
			}
		}
	}
}

// No machine boots from the config that bootstrap renders for workers, so only a comparison shows its drift.
func TestParityFailsOnADriftOfWorkersAlone(t *testing.T) {
	extra := must.Get(scenario.Parse("extra.yaml", []byte(`{apiVersion: mcosim/v1, kind: Scenario, name: extra, release: "4.20",
		install: {manifests: [{apiVersion: machineconfiguration.openshift.io/v1, kind: MachineConfig, spec: {kernelArguments: [extra]},
			metadata: {name: 10-extra, labels: {machineconfiguration.openshift.io/role: worker}}}]},
		variants: {test: {expect: [healthy]}}}`))).Install.Manifests
	for _, c := range parityCases() {
		view := scenario.View{Apply: extra}
		if c.Install.Bootstrap != nil {
			view.Patch = c.Install.Bootstrap.Patch
		}
		c.Install.Bootstrap = &view
		if failures := fmt.Sprint(expect.Judge(c, inMemory(t, c, 0))); !strings.Contains(failures, "$(pool.worker.bootstrap)") {
			t.Errorf("%s does not compare the workers' config with bootstrap's: %s", c.Variant, failures)
		}
	}
}
