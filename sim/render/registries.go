package render

import (
	"maps"
	"slices"

	"github.com/BurntSushi/toml"
	"github.com/coreos/ignition/v2/config/v3_5/types"
	configv1 "github.com/openshift/api/config/v1"
	operatorv1alpha1 "github.com/openshift/api/operator/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/mco"
)

const registriesPath = "/etc/containers/registries.conf"

// registries produces a config for each built-in pool, even one with no files.
// Bootstrap does so for every pool.
func (r *run) registries() ([]Product, error) {
	rules := registryRules{byLocation: map[string]*registry{}}
	rules.addMirrors(r.inputs)
	var sources configv1.RegistrySources
	if image := mco.Find[*configv1.Image](r.inputs, mco.Singleton); image != nil {
		sources = image.Spec.RegistrySources
		rules.addSources(image)
	}
	files, err := r.registryFiles(rules, sources)
	if err != nil {
		return nil, err
	}
	raw, err := r.encodeFiles(files...)
	if err != nil {
		return nil, err
	}
	var products []Product
	for _, pool := range r.pools {
		if _, builtIn := pool.Labels[mco.BuiltInLabel]; builtIn || !r.profile.Render.Pools.BuiltInLabel || r.side == Bootstrap {
			config := r.machineConfig(r.generatedName("99", pool, "registries"), pool.Name, rules.owner, raw)
			products = append(products, Product{Object: config, Log: applied("ImageConfig", mco.Singleton, pool.Name)})
		}
	}
	return products, nil
}

func (r *run) registryFiles(rules registryRules, sources configv1.RegistrySources) ([]types.File, error) {
	var files []types.File
	search := sources.ContainerRuntimeSearchRegistries
	if len(rules.byLocation) > 0 || len(search) > 0 {
		text, err := rules.encode(search)
		if err != nil {
			return nil, err
		}
		files = append(files, r.runtimeFile(registriesPath, text))
	}
	policies, err := r.policyFiles(sources)
	return append(files, policies...), err
}

type registry struct {
	Location string   `toml:"location"`
	Insecure bool     `toml:"insecure,omitempty"`
	Blocked  bool     `toml:"blocked,omitempty"`
	Mirrors  []mirror `toml:"mirror,omitempty"`
}

type mirror struct {
	Location string `toml:"location"`
	PullFrom string `toml:"pull-from-mirror"`
}

type registryRules struct {
	byLocation map[string]*registry
	// owner is the Image if there is one, and otherwise the first mirror rule.
	owner client.Object
}

func (rules *registryRules) at(location string) *registry {
	if rules.byLocation[location] == nil {
		rules.byLocation[location] = &registry{Location: location}
	}
	return rules.byLocation[location]
}

func (rules *registryRules) addSources(image *configv1.Image) {
	rules.owner = image
	for _, location := range image.Spec.RegistrySources.InsecureRegistries {
		rules.at(location).Insecure = true
	}
	for _, location := range image.Spec.RegistrySources.BlockedRegistries {
		rules.at(location).Blocked = true
	}
}

func (rules *registryRules) addMirrors(inputs mco.Objects) {
	for _, policy := range mco.All[*operatorv1alpha1.ImageContentSourcePolicy](inputs) {
		for _, rule := range policy.Spec.RepositoryDigestMirrors {
			addMirror(rules, policy, rule.Source, rule.Mirrors, "digest-only", "")
		}
	}
	for _, set := range mco.All[*configv1.ImageDigestMirrorSet](inputs) {
		for _, rule := range set.Spec.ImageDigestMirrors {
			addMirror(rules, set, rule.Source, rule.Mirrors, "digest-only", rule.MirrorSourcePolicy)
		}
	}
	for _, set := range mco.All[*configv1.ImageTagMirrorSet](inputs) {
		for _, rule := range set.Spec.ImageTagMirrors {
			addMirror(rules, set, rule.Source, rule.Mirrors, "tag-only", rule.MirrorSourcePolicy)
		}
	}
}

func addMirror[T ~string](rules *registryRules, from client.Object, source string, locations []T, pullFrom string, policy configv1.MirrorSourcePolicy) {
	if len(locations) == 0 {
		return
	}
	if rules.owner == nil {
		rules.owner = from
	}
	entry := rules.at(source)
	entry.Blocked = entry.Blocked || policy == configv1.NeverContactSource
	for _, location := range locations {
		if next := (mirror{string(location), pullFrom}); !slices.Contains(entry.Mirrors, next) {
			entry.Mirrors = append(entry.Mirrors, next)
		}
	}
}

func (rules *registryRules) encode(search []string) ([]byte, error) {
	document := struct {
		Search     []string    `toml:"unqualified-search-registries"`
		Registries []*registry `toml:"registry"`
	}{Search: search}
	if len(search) == 0 {
		document.Search = []string{"registry.access.redhat.com", "docker.io"}
	}
	for _, location := range slices.Sorted(maps.Keys(rules.byLocation)) {
		document.Registries = append(document.Registries, rules.byLocation[location])
	}
	return toml.Marshal(document)
}
