package installer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	operatorv1alpha1 "github.com/openshift/api/operator/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/internal/asset"
	"github.com/mcosim/mcosim/sim/internal/noproxy"
	"github.com/mcosim/mcosim/sim/release"
)

const featureGateFile = "openshift/99_feature-gate.yaml"

// generate returns the manifests that follow from the install-config alone.
func generate(p *release.Profile, c *Config) ([]Manifest, error) {
	stored, err := clusterConfig(c)
	if err != nil {
		return nil, err
	}
	gates, err := featureGate(c)
	if err != nil {
		return nil, err
	}
	_, workers := c.Replicas()
	infra, network := infrastructure(c), network(p.Installer, c)
	manifests := []Manifest{
		{"manifests/cluster-config.yaml", stored},
		{asset.InfrastructureFile, infra},
		{asset.NetworkFile, network},
		{asset.ProxyFile, proxy(p.Installer.NoProxy, c, infra, network)},
		{asset.DNSFile, singleton(&configv1.DNS{Spec: configv1.DNSSpec{BaseDomain: c.domain()}})},
		{"manifests/cluster-scheduler-02-config.yml", singleton(&configv1.Scheduler{Spec: configv1.SchedulerSpec{MastersSchedulable: workers == 0}})},
		{asset.PullSecretFile, pullSecret(c)},
		{asset.RootCAFile, asset.RootCA.With(map[string]string{asset.RootCAKey: certificates("root-ca")})},
		{asset.KubeCAFile, asset.InstallerKubeCA.With(kubeCABundle())},
		{asset.ClusterVersionFile, newClusterVersion()},
		{asset.ImagesFile, images(p.Payload)},
		{asset.OSImageFile, osImages(p.Payload)},
	}
	if c.AdditionalTrustBundle != "" {
		bundle := asset.TrustBundle.With(map[string]string{asset.BundleKey: c.AdditionalTrustBundle})
		manifests = append(manifests, Manifest{asset.TrustBundleFile, bundle})
	}
	return slices.Concat(manifests, gates, cloudConfig(c), contentSources(c), digestSources(c), machineConfigs(p.Installer, c)), nil
}

// named completes an object with its apiVersion, kind and name.
func named[T client.Object](name string, object T) T {
	object.GetObjectKind().SetGroupVersionKind(mco.KindOf(object).GVK)
	object.SetName(name)
	return object
}

func singleton[T client.Object](object T) T { return named(mco.Singleton, object) }

func clusterConfig(c *Config) (*corev1.ConfigMap, error) {
	redacted := *c
	redacted.PullSecret = ""
	data, err := json.Marshal(redacted)
	if err != nil {
		return nil, fmt.Errorf("encoding the install-config: %w", err)
	}
	return asset.ClusterConfig.With(map[string]string{asset.InstallConfigKey: string(data)}), nil
}

// StoredConfig returns the install-config that the installer keeps in
// ConfigMap/kube-system/cluster-config-v1, if object is that ConfigMap.
func StoredConfig(object client.Object) ([]byte, bool) {
	configMap, ok := object.(*corev1.ConfigMap)
	if !ok || client.ObjectKeyFromObject(object) != asset.ClusterConfig.Key() {
		return nil, false
	}
	return asset.Value(configMap, asset.InstallConfigKey), true
}

func network(rules release.Installer, c *Config) *configv1.Network {
	spec := configv1.NetworkSpec{
		NetworkType:    cmp.Or(c.Networking.NetworkType, rules.NetworkType),
		ServiceNetwork: slices.Clone(c.Networking.ServiceNetwork),
	}
	for _, entry := range c.Networking.ClusterNetwork {
		spec.ClusterNetwork = append(spec.ClusterNetwork, configv1.ClusterNetworkEntry(entry))
	}
	return singleton(&configv1.Network{Spec: spec})
}

func proxy(rules release.NoProxy, c *Config, infra *configv1.Infrastructure, network *configv1.Network) *configv1.Proxy {
	var spec configv1.ProxySpec
	if c.Proxy != nil {
		spec = configv1.ProxySpec{HTTPProxy: c.Proxy.HTTPProxy, HTTPSProxy: c.Proxy.HTTPSProxy, NoProxy: c.Proxy.NoProxy}
	}
	if c.AdditionalTrustBundle != "" && (c.Proxy != nil || c.AdditionalTrustBundlePolicy == "Always") {
		spec.TrustedCA.Name = asset.TrustBundle.Key().Name
	}
	masters, _ := c.Replicas()
	cluster := noproxy.Cluster{Infrastructure: infra, Network: network, MachineNetworks: c.MachineNetworks(), Masters: masters}
	return singleton(&configv1.Proxy{Spec: spec, Status: noproxy.Status(rules, spec, cluster)})
}

func pullSecret(c *Config) *corev1.Secret {
	secret := named(mco.PullSecretName, &corev1.Secret{
		Type: corev1.SecretTypeDockerConfigJson,
		Data: map[string][]byte{corev1.DockerConfigJsonKey: []byte(cmp.Or(c.PullSecret, samplePullSecret))},
	})
	secret.Namespace = mco.ConfigNamespace
	return secret
}

func featureGate(c *Config) ([]Manifest, error) {
	if c.FeatureSet == configv1.Default {
		return nil, nil
	}
	gate := singleton(&configv1.FeatureGate{})
	gate.Spec.FeatureSet = c.FeatureSet
	if c.FeatureSet == configv1.CustomNoUpgrade {
		var err error
		if gate.Spec.CustomNoUpgrade, err = customGates(c.FeatureGates); err != nil {
			return nil, exit.BadInput.Errorf("install-config: featureGates: %w", err)
		}
	}
	return []Manifest{{featureGateFile, gate}}, nil
}

func customGates(entries []string) (*configv1.CustomFeatureGates, error) {
	var gates configv1.CustomFeatureGates
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		switch enabled, err := strconv.ParseBool(value); {
		case err != nil || name == "":
			return nil, errors.New("want entries of the form Name=true or Name=false")
		case enabled:
			gates.Enabled = append(gates.Enabled, configv1.FeatureGateName(name))
		default:
			gates.Disabled = append(gates.Disabled, configv1.FeatureGateName(name))
		}
	}
	return &gates, nil
}

func contentSources(c *Config) []Manifest {
	var manifests []Manifest
	for i, entry := range c.ImageContentSources {
		policy := named(fmt.Sprintf("image-policy-%d", i), &operatorv1alpha1.ImageContentSourcePolicy{})
		policy.Spec.RepositoryDigestMirrors = []operatorv1alpha1.RepositoryDigestMirrors{
			{Source: entry.Source, Mirrors: slices.Clone(entry.Mirrors)},
		}
		manifests = append(manifests, Manifest{fmt.Sprintf("manifests/image-content-source-policy-%d.yaml", i), policy})
	}
	return manifests
}

func digestSources(c *Config) []Manifest {
	if len(c.ImageDigestSources) == 0 {
		return nil
	}
	set := named("image-digest-mirror", &configv1.ImageDigestMirrorSet{})
	for _, entry := range c.ImageDigestSources {
		rule := configv1.ImageDigestMirrors{Source: entry.Source}
		for _, mirror := range entry.Mirrors {
			rule.Mirrors = append(rule.Mirrors, configv1.ImageMirror(mirror))
		}
		set.Spec.ImageDigestMirrors = append(set.Spec.ImageDigestMirrors, rule)
	}
	return []Manifest{{"manifests/image-digest-mirror-set.yaml", set}}
}
