package render

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"dario.cat/mergo"
	"github.com/coreos/ignition/v2/config/v3_5/types"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	logsv1 "k8s.io/component-base/logs/api/v1"
	kubeletv1beta1 "k8s.io/kubelet/config/v1beta1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/memo"
	"github.com/mcosim/mcosim/internal/release"
)

var kubeletTemplates = memo.New[*kubeletv1beta1.KubeletConfiguration](64)

// kubeletWithGates returns the template's kubelet.conf with the gates in force
// laid over its own, and whether those call for a config by themselves.
func (r *run) kubeletWithGates(pool string) (kubelet *kubeletv1beta1.KubeletConfiguration, needed bool, err error) {
	gates, err := r.gates()
	if err != nil {
		return nil, false, err
	}
	text, err := r.templateFile(pool, mco.KubeletConfigPath)
	if err != nil {
		return nil, false, err
	}
	template, err := kubeletTemplates.Get(memo.KeyOf(text), func() (*kubeletv1beta1.KubeletConfiguration, error) {
		decoded := &kubeletv1beta1.KubeletConfiguration{}
		return decoded, yaml.Unmarshal(text, decoded)
	})
	if err != nil {
		return nil, false, fmt.Errorf("could not deserialize the Kubelet source: %w", err)
	}

	rules := &r.profile.Render.Gates
	gates = withoutGates(gates, rules.Withheld)
	kubelet = template.DeepCopy()
	kubelet.FeatureGates = map[string]bool{}
	maps.Copy(kubelet.FeatureGates, template.FeatureGates)
	maps.Copy(kubelet.FeatureGates, gates)
	switch rules.Skip {
	case release.SkipIfEqualsTemplate:
		return kubelet, !maps.Equal(gates, template.FeatureGates), nil
	case release.SkipIfEqualsDefault:
		return kubelet, !maps.Equal(kubelet.FeatureGates, withoutGates(rules.Default, rules.Withheld)), nil
	}
	return kubelet, true, nil
}

// encodeKubelet writes kubelet.conf from the typed struct, as JSON, so it never
// equals the template's YAML and unset durations show as "0s". Fields that older
// kubelets lack are left out unless set.
func (r *run) encodeKubelet(kubelet *kubeletv1beta1.KubeletConfiguration, others ...types.File) ([]byte, error) {
	text, err := json.MarshalIndent(struct {
		*kubeletv1beta1.KubeletConfiguration
		ContainerRuntimeEndpoint        string                                 `json:"containerRuntimeEndpoint,omitzero"`
		CrashLoopBackOff                kubeletv1beta1.CrashLoopBackOffConfig  `json:"crashLoopBackOff,omitzero"`
		ImageMaximumGCAge               metav1.Duration                        `json:"imageMaximumGCAge,omitzero"`
		Logging                         logsv1.LoggingConfiguration            `json:"logging,omitzero"`
		MemorySwap                      kubeletv1beta1.MemorySwapConfiguration `json:"memorySwap,omitzero"`
		ShutdownGracePeriod             metav1.Duration                        `json:"shutdownGracePeriod,omitzero"`
		ShutdownGracePeriodCriticalPods metav1.Duration                        `json:"shutdownGracePeriodCriticalPods,omitzero"`
	}{
		kubelet, kubelet.ContainerRuntimeEndpoint, kubelet.CrashLoopBackOff, kubelet.ImageMaximumGCAge,
		kubelet.Logging, kubelet.MemorySwap, kubelet.ShutdownGracePeriod, kubelet.ShutdownGracePeriodCriticalPods,
	}, "", "  ")
	if err != nil {
		return nil, err
	}
	return r.encodeFiles(append(others, ignition.NewFile(mco.KubeletConfigPath, append(text, '\n')))...)
}

// kubeletConfigs produces the 99 kubelet configs.
func (r *run) kubeletConfigs() ([]Product, error) {
	return poolInput[*mcfgv1.KubeletConfig]{
		subject:  "kubelet",
		selector: func(c *mcfgv1.KubeletConfig) *metav1.LabelSelector { return c.Spec.MachineConfigPoolSelector },
		spec:     r.kubeletConfigSpec,
	}.produce(r)
}

func (r *run) kubeletConfigSpec(input *mcfgv1.KubeletConfig, pool *mcfgv1.MachineConfigPool) (spec mcfgv1.MachineConfigSpec, err error) {
	user, err := userKubelet(&input.Spec)
	if err != nil {
		return spec, err
	}
	kubelet, _, err := r.kubeletWithGates(pool.Name)
	if err != nil {
		return spec, err
	}
	node := r.nodeConfigOrDefault()
	if pool.Name == mco.Worker {
		applyLatencyProfile(kubelet, node.WorkerLatencyProfile)
	}
	if input.Spec.TLSSecurityProfile != nil {
		kubelet.TLSMinVersion, kubelet.TLSCipherSuites = tlsSettings(input.Spec.TLSSecurityProfile)
	}
	// A zero value cannot be told from an unset one, so it leaves the default alone.
	if err := mergo.Merge(kubelet, user, mergo.WithOverride, mergo.WithoutDereference); err != nil {
		return spec, fmt.Errorf("could not merge original config and new config: %w", err)
	}
	if r.side == Bootstrap && r.profile.Render.NodeConfig.CgroupsInBootstrapKubeletConfig {
		spec.KernelArguments = r.cgroupArguments(node)
	}
	spec.Config.Raw, err = r.encodeKubelet(kubelet, r.kubeletSideFiles(&input.Spec, kubelet)...)
	return spec, err
}

func userKubelet(spec *mcfgv1.KubeletConfigSpec) (*kubeletv1beta1.KubeletConfiguration, error) {
	if level := ptr.Deref(spec.LogLevel, 1); level < 1 || level > 10 {
		return nil, fmt.Errorf("KubeletConfig's LogLevel is not valid [1,10]: %d", level)
	}
	user := &kubeletv1beta1.KubeletConfiguration{}
	if spec.KubeletConfig == nil || len(spec.KubeletConfig.Raw) == 0 {
		return user, nil
	}
	if err := json.Unmarshal(spec.KubeletConfig.Raw, user); err != nil {
		return nil, fmt.Errorf("KubeletConfig could not be unmarshalled, err: %w", err)
	}
	for _, field := range []struct {
		name string
		set  bool
	}{
		{"cgroupDriver", user.CgroupDriver != ""},
		{"clusterDNS", len(user.ClusterDNS) > 0},
		{"clusterDomain", user.ClusterDomain != ""},
		{"featureGates", len(user.FeatureGates) > 0},
		{"staticPodPath", user.StaticPodPath != ""},
	} {
		if field.set {
			return nil, fmt.Errorf("KubeletConfiguration: %s is not allowed to be set", field.name)
		}
	}
	if len(user.SystemReserved) > 0 && ptr.Deref(spec.AutoSizingReserved, false) {
		return nil, errors.New("KubeletConfiguration: autoSizingReserved and systemReserved cannot be set together")
	}
	return user, nil
}

// kubeletSideFiles returns the settings that travel outside kubelet.conf, and takes them out of it.
func (r *run) kubeletSideFiles(spec *mcfgv1.KubeletConfigSpec, kubelet *kubeletv1beta1.KubeletConfiguration) []types.File {
	var files []types.File
	reserved := kubelet.SystemReserved
	if r.profile.Render.Producers.NodeSizing && (spec.AutoSizingReserved != nil || len(reserved) > 0) {
		files = append(files, ignition.NewFile("/etc/node-sizing-enabled.env", fmt.Appendf(nil,
			"NODE_SIZING_ENABLED=%t\nSYSTEM_RESERVED_MEMORY=%s\nSYSTEM_RESERVED_CPU=%s\nSYSTEM_RESERVED_ES=%s\n",
			ptr.Deref(spec.AutoSizingReserved, false),
			cmp.Or(reserved["memory"], "1Gi"), cmp.Or(reserved["cpu"], "500m"), cmp.Or(reserved["ephemeral-storage"], "1Gi"))))
		for _, resource := range []string{"memory", "cpu", "ephemeral-storage"} {
			delete(reserved, resource)
		}
	}
	if spec.LogLevel != nil {
		files = append(files, ignition.NewFile("/etc/systemd/system/kubelet.service.d/20-logging.conf",
			fmt.Appendf(nil, "[Service]\nEnvironment=\"KUBELET_LOG_LEVEL=%d\"\n", *spec.LogLevel)))
	}
	return files
}
