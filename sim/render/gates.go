package render

import (
	"fmt"
	"maps"
	"slices"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

// ObservedGates returns the status that a FeatureGate with this spec gets: every
// known gate, on or off. It is empty for a release that keeps no such status.
func ObservedGates(p *release.Profile, spec configv1.FeatureGateSpec) (configv1.FeatureGateStatus, error) {
	rules := &p.Render.Gates
	if !rules.FromStatus {
		return configv1.FeatureGateStatus{}, nil
	}
	gates := map[string]bool{}
	for _, set := range rules.Sets {
		for name := range set {
			gates[name] = false
		}
	}
	maps.Copy(gates, rules.Default)
	if !slices.Contains(rules.Retired, string(spec.FeatureSet)) {
		chosen, err := gatesOfSpec(rules, spec)
		if err != nil {
			return configv1.FeatureGateStatus{}, err
		}
		maps.Copy(gates, chosen)
	}

	details := configv1.FeatureGateDetails{Version: p.Payload.Version}
	for _, name := range slices.Sorted(maps.Keys(gates)) {
		gate := configv1.FeatureGateAttributes{Name: configv1.FeatureGateName(name)}
		if gates[name] {
			details.Enabled = append(details.Enabled, gate)
		} else {
			details.Disabled = append(details.Disabled, gate)
		}
	}
	return configv1.FeatureGateStatus{FeatureGates: []configv1.FeatureGateDetails{details}}, nil
}

func gatesOfSpec(rules *release.Gates, spec configv1.FeatureGateSpec) (map[string]bool, error) {
	gates := map[string]bool{}
	if spec.FeatureSet == configv1.CustomNoUpgrade && rules.Custom {
		if custom := spec.CustomNoUpgrade; custom != nil {
			for _, name := range custom.Enabled {
				gates[string(name)] = true
			}
			for _, name := range custom.Disabled {
				gates[string(name)] = false
			}
		}
		return gates, nil
	}
	set, known := rules.Sets[string(spec.FeatureSet)]
	if !known && spec.FeatureSet != configv1.Default {
		return nil, fmt.Errorf("enabled FeatureSet %s does not have a corresponding config", spec.FeatureSet)
	}
	maps.Copy(gates, rules.Default)
	maps.Copy(gates, set)
	return withoutGates(gates, rules.LeftOutOfSets), nil
}

func gatesOfStatus(status configv1.FeatureGateStatus, version string) (map[string]bool, error) {
	at := slices.IndexFunc(status.FeatureGates, func(d configv1.FeatureGateDetails) bool { return d.Version == version })
	if at < 0 {
		return nil, fmt.Errorf("missing desired version %q in featuregates.config.openshift.io/%s", version, mco.Singleton)
	}
	gates := map[string]bool{}
	for _, gate := range status.FeatureGates[at].Disabled {
		gates[string(gate.Name)] = false
	}
	for _, gate := range status.FeatureGates[at].Enabled {
		gates[string(gate.Name)] = true
	}
	return gates, nil
}

func withoutGates(gates map[string]bool, names []string) map[string]bool {
	gates = maps.Clone(gates)
	for _, name := range names {
		delete(gates, name)
	}
	return gates
}

// gates returns the gates in force. With no FeatureGate, a release that reads the spec takes the default.
func (r *run) gates() (map[string]bool, error) {
	rules := &r.profile.Render.Gates
	gate := mco.Find[*configv1.FeatureGate](r.inputs, mco.Singleton)
	if gate == nil {
		gate = &configv1.FeatureGate{}
	}
	if rules.FromStatus {
		return gatesOfStatus(gate.Status, r.profile.Payload.Version)
	}
	return gatesOfSpec(rules, gate.Spec)
}

func (r *run) techPreview() bool {
	gate := mco.Find[*configv1.FeatureGate](r.inputs, mco.Singleton)
	return gate != nil && gate.Spec.FeatureSet == configv1.TechPreviewNoUpgrade
}

// featureGate produces the 98 configs.
func (r *run) featureGate() ([]Product, error) {
	gate := mco.Find[*configv1.FeatureGate](r.inputs, mco.Singleton)
	if gate == nil && !r.profile.Render.Gates.FromStatus {
		return nil, nil
	}
	node, rules := r.nodeConfigOrDefault(), &r.profile.Render.NodeConfig
	var products []Product
	for _, pool := range r.pools {
		kubelet, needed, err := r.kubeletWithGates(pool.Name)
		if err != nil {
			return nil, err
		}
		if !needed {
			continue
		}
		if pool.Name == mco.Worker || rules.GatesApplyItToAllPools {
			applyLatencyProfile(kubelet, node.WorkerLatencyProfile)
		}
		raw, err := r.encodeKubelet(kubelet)
		if err != nil {
			return nil, err
		}
		config := r.machineConfig(r.generatedName("98", pool, "kubelet"), pool.Name, gate, raw)
		if rules.Cgroups == release.CgroupsInTechPreview {
			config.Spec.KernelArguments = r.cgroupArguments(node)
		}
		products = append(products, Product{Object: config, Log: applied("FeatureSet", mco.Singleton, pool.Name)})
	}
	return products, nil
}
