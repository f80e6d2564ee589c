package render

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	kubeletv1beta1 "k8s.io/kubelet/config/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

// nodeConfig produces the 97 configs.
func (r *run) nodeConfig() ([]Product, error) {
	var owner client.Object
	if object := mco.Find[*configv1.Node](r.inputs, mco.Singleton); object != nil {
		owner = object
	} else if r.side == Cluster || !r.profile.Render.NodeConfig.AssumedAtBootstrap {
		return nil, nil
	}
	node := r.nodeConfigOrDefault()
	if err := r.validateNodeConfig(node); err != nil {
		return nil, err
	}
	var products []Product
	for _, pool := range r.pools {
		kargs := r.cgroupArguments(node)
		setsLatency := pool.Name == mco.Worker && node.WorkerLatencyProfile != ""
		setsCgroups := (pool.Name == mco.Worker || pool.Name == mco.Master) && len(kargs) > 0
		if !setsLatency && !setsCgroups {
			continue
		}
		kubelet, _, err := r.kubeletWithGates(pool.Name)
		if err != nil {
			return nil, err
		}
		if setsLatency {
			applyLatencyProfile(kubelet, node.WorkerLatencyProfile)
		}
		raw, err := r.encodeKubelet(kubelet)
		if err != nil {
			return nil, err
		}
		config := r.machineConfig(r.generatedName("97", pool, "kubelet"), pool.Name, owner, raw)
		config.Spec.KernelArguments = kargs
		products = append(products, Product{Object: config, Log: applied("Node configuration", config.Name, pool.Name)})
	}
	return products, nil
}

func (r *run) nodeConfigOrDefault() release.NodeConfigSpec {
	node := mco.Find[*configv1.Node](r.inputs, mco.Singleton)
	if node == nil {
		return r.profile.Render.NodeConfig.WhenAbsent
	}
	return release.NodeConfigSpec{CgroupMode: string(node.Spec.CgroupMode), WorkerLatencyProfile: string(node.Spec.WorkerLatencyProfile)}
}

func (r *run) validateNodeConfig(node release.NodeConfigSpec) error {
	if profile := node.WorkerLatencyProfile; profile != "" && statusFrequency(profile) == 0 {
		return fmt.Errorf("unknown worker latency profile type found %s", profile)
	}
	if mode := r.cgroupMode(node); mode != "" && r.profile.Render.NodeConfig.CgroupArguments[mode] == nil {
		return fmt.Errorf("unknown cgroup mode found %s", mode)
	}
	return nil
}

// cgroupMode is empty if the mode is not to be set.
func (r *run) cgroupMode(node release.NodeConfigSpec) string {
	rules := &r.profile.Render.NodeConfig
	if rules.Cgroups == release.CgroupsAlways || rules.Cgroups == release.CgroupsInTechPreview && r.techPreview() {
		return cmp.Or(node.CgroupMode, rules.DefaultCgroupMode)
	}
	return ""
}

func (r *run) cgroupArguments(node release.NodeConfigSpec) []string {
	return slices.Clone(r.profile.Render.NodeConfig.CgroupArguments[r.cgroupMode(node)])
}

func applyLatencyProfile(kubelet *kubeletv1beta1.KubeletConfiguration, profile string) {
	kubelet.NodeStatusUpdateFrequency.Duration = cmp.Or(statusFrequency(profile), kubelet.NodeStatusUpdateFrequency.Duration)
}

func statusFrequency(profile string) time.Duration {
	switch configv1.WorkerLatencyProfileType(profile) {
	case configv1.DefaultUpdateDefaultReaction:
		return configv1.DefaultNodeStatusUpdateFrequency
	case configv1.MediumUpdateAverageReaction:
		return configv1.MediumNodeStatusUpdateFrequency
	case configv1.LowUpdateSlowReaction:
		return configv1.LowNodeStatusUpdateFrequency
	}
	return 0
}
