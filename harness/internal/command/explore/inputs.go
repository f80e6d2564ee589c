package explore

import (
	"fmt"
	"maps"
	"slices"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

// input is an object that a user gives, at install or later.
type input struct {
	client.Object
	// detail sums up its spec.
	detail string
	// feature tells apart objects of one kind that work by different mechanisms.
	feature string
	// final says that a real cluster refuses to change it once it is set.
	final bool
	// second marks a pool's second config of a kind, which bootstrap refuses.
	second bool
	// parts are the same object with less in it.
	parts []input
}

func (in input) ref() scenario.Reference { return scenario.Reference(mco.RefOf(in.Object).String()) }

func (in input) class() string {
	if in.feature == "" {
		return mco.KindOf(in.Object).Name()
	}
	return mco.KindOf(in.Object).Name() + " with " + in.feature
}

func (in input) atInstall() piece {
	p := piece{
		class:     "day-0 " + in.class(),
		text:      fmt.Sprintf("install with %s (%s)", in.ref(), in.detail),
		manifests: []scenario.Object{{Object: in.Object}},
	}
	for _, part := range in.parts {
		p.simpler = append(p.simpler, part.atInstall())
	}
	return p
}

// inFile moves a manifest to a file whose name says nothing of its own.
func (p piece) inFile(file string) piece {
	simpler := []piece{p}
	for _, part := range p.simpler {
		simpler = append(simpler, part.inFile(file))
	}
	p.class, p.text, p.file, p.simpler = p.class+" in a file", p.text+" in "+file, file, simpler
	return p
}

func (in input) onDay2() piece {
	p := piece{
		class:   in.class(),
		text:    fmt.Sprintf("apply %s (%s)", in.ref(), in.detail),
		steps:   []scenario.Step{{Apply: []scenario.Object{{Object: in.Object}}}},
		changes: true,
	}
	for _, part := range in.parts {
		p.simpler = append(p.simpler, part.onDay2())
	}
	return p
}

// input draws a MachineConfig, or an object of a kind that a producer of the release reads.
func (g *generator) input(pool string) input {
	if g.chance(40) {
		return g.inputOfKind("MachineConfig", pool)
	}
	return g.inputOfKind(pick(g, g.kinds()...), pool)
}

// kinds returns those that the release's producers read.
func (g *generator) kinds() []string {
	var kinds []string
	for _, producer := range g.producers() {
		kinds = append(kinds, producer.Reads...)
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

func (g *generator) inputOfKind(kind, pool string) input {
	name := pick(g, "a", "b")
	switch kind {
	case "MachineConfig":
		return g.machineConfig(pool, name, g.contents())
	case "FeatureGate":
		return g.featureGate()
	case "KubeletConfig":
		return g.kubeletConfig(pool)
	case "ContainerRuntimeConfig":
		return g.runtimeConfig(pool)
	case "Node.config":
		return g.nodeConfig()
	case "Image":
		return g.imageConfig()
	case "APIServer":
		return g.apiServer()
	case "ImageContentSourcePolicy", "ImageDigestMirrorSet", "ImageTagMirrorSet":
		return mirrors(kind, name, g.repository(name))
	case "ClusterImagePolicy", "ImagePolicy":
		return imagePolicy(kind, name, g.repository(name))
	}
	panic("no generator for " + kind)
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }

func (g *generator) featureGate() input {
	gates := g.profile.Render.Gates
	sets := slices.Sorted(maps.Keys(gates.Sets))
	if gates.Custom {
		sets = append(sets, string(configv1.CustomNoUpgrade))
	}
	return featureGate(configv1.FeatureSet(pick(g, sets...)))
}

func featureGate(set configv1.FeatureSet) input {
	gate := &configv1.FeatureGate{ObjectMeta: named(mco.Singleton)}
	if gate.Spec.FeatureSet = set; set == configv1.CustomNoUpgrade {
		gate.Spec.CustomNoUpgrade = &configv1.CustomFeatureGates{Enabled: []configv1.FeatureGateName{"CPUManager"}}
	}
	return input{Object: gate, detail: string(set), final: true}
}

// poolSelector makes do with the labels that the release gives its pools.
func (g *generator) poolSelector(pool string) *metav1.LabelSelector {
	switch {
	case g.profile.Render.Pools.NameLabel:
		return &metav1.LabelSelector{MatchLabels: map[string]string{mco.PoolLabelPrefix + pool: ""}}
	case pool == mco.Master:
		return &metav1.LabelSelector{MatchLabels: map[string]string{mco.RequiredForUpgradeLabel: ""}}
	}
	optional := metav1.LabelSelectorRequirement{Key: mco.RequiredForUpgradeLabel, Operator: metav1.LabelSelectorOpDoesNotExist}
	return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{optional}}
}

// configName allows a pool a second config only where it does not overwrite the first.
func (g *generator) configName(pool string) (name string, second bool) {
	if g.profile.Render.Producers.NamesHaveSuffix && g.chance(30) {
		return pool + "-b", true
	}
	return pool + "-a", false
}

func (g *generator) kubeletConfig(pool string) input {
	fields := pick(g, `{"maxPods":500}`, `{"podsPerCore":10}`, `{"systemReserved":{"memory":"2Gi"}}`)
	spec := mcfgv1.KubeletConfigSpec{MachineConfigPoolSelector: g.poolSelector(pool), KubeletConfig: new(raw([]byte(fields)))}
	name, second := g.configName(pool)
	return input{Object: &mcfgv1.KubeletConfig{ObjectMeta: named(name), Spec: spec}, detail: fields, second: second}
}

func (g *generator) runtimeConfig(pool string) input {
	fields := pick(g, mcfgv1.ContainerRuntimeConfiguration{PidsLimit: new(int64(2048))}, mcfgv1.ContainerRuntimeConfiguration{LogLevel: "debug"})
	spec := mcfgv1.ContainerRuntimeConfigSpec{MachineConfigPoolSelector: g.poolSelector(pool), ContainerRuntimeConfig: &fields}
	name, second := g.configName(pool)
	return input{Object: &mcfgv1.ContainerRuntimeConfig{ObjectMeta: named(name), Spec: spec}, detail: string(mustJSON(fields)), second: second}
}

func (g *generator) nodeConfig() input {
	spec := configv1.NodeSpec{WorkerLatencyProfile: configv1.MediumUpdateAverageReaction}
	if rules := g.profile.Render.NodeConfig; rules.Cgroups != release.CgroupsNever && g.chance(50) {
		spec = configv1.NodeSpec{CgroupMode: configv1.CgroupMode(pick(g, slices.Sorted(maps.Keys(rules.CgroupArguments))...))}
	}
	detail := string(spec.WorkerLatencyProfile) + string(spec.CgroupMode)
	return input{Object: &configv1.Node{ObjectMeta: named(mco.Singleton), Spec: spec}, detail: detail}
}

func (g *generator) imageConfig() input {
	image := &configv1.Image{ObjectMeta: named(mco.Singleton)}
	if g.chance(50) {
		image.Spec.RegistrySources.InsecureRegistries = []string{"insecure.example.com"}
		return input{Object: image, detail: "an insecure registry"}
	}
	image.Spec.RegistrySources.BlockedRegistries = []string{"blocked.example.com"}
	return input{Object: image, detail: "a blocked registry"}
}

func (g *generator) apiServer() input {
	profile := pick(g,
		configv1.TLSSecurityProfile{Type: configv1.TLSProfileOldType, Old: &configv1.OldTLSProfile{}},
		configv1.TLSSecurityProfile{Type: configv1.TLSProfileIntermediateType, Intermediate: &configv1.IntermediateTLSProfile{}})
	server := &configv1.APIServer{ObjectMeta: named(mco.Singleton), Spec: configv1.APIServerSpec{TLSSecurityProfile: &profile}}
	return input{Object: server, detail: "TLS profile " + string(profile.Type)}
}

// infraPool makes a custom pool, as the documentation does, and moves a worker to it.
func infraPool(node string) piece {
	const name = "infra"
	roles := metav1.LabelSelectorRequirement{Key: mco.RoleLabel, Operator: metav1.LabelSelectorOpIn, Values: []string{mco.Worker, name}}
	pool := &mcfgv1.MachineConfigPool{ObjectMeta: named(name), Spec: mcfgv1.MachineConfigPoolSpec{
		MachineConfigSelector: &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{roles}},
		NodeSelector:          &metav1.LabelSelector{MatchLabels: map[string]string{mco.NodeRolePrefix + name: ""}},
	}}
	label := &scenario.Patch{Object: scenario.Reference("Node/" + node), Merge: fmt.Appendf(nil, `{"metadata":{"labels":{%q:""}}}`, mco.NodeRolePrefix+name)}
	return piece{
		class: "custom pool",
		text:  "move " + node + " to a new pool " + name,
		steps: []scenario.Step{{Apply: []scenario.Object{{Object: pool}}}, {Patch: label}},
	}
}
