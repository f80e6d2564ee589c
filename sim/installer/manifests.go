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
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/internal/noproxy"
)

// generate returns the manifests that follow from the install-config alone.
func generate(p *release.Profile, c *Config) ([]Manifest, error) {
	stored, err := clusterConfig(c)
	if err != nil {
		return nil, err
	}
	gates, err := featureGate(p.Installer, c)
	if err != nil {
		return nil, err
	}
	_, workers := c.Replicas()
	infra, network := infrastructure(c), network(p.Installer, c)
	manifests := []Manifest{
		{File: "manifests/cluster-config.yaml", Object: stored},
		{File: mco.InfrastructureFile, Object: infra},
		{File: mco.NetworkFile, Object: network},
		{File: mco.ProxyFile, Object: proxy(p.Installer.NoProxy, c, infra, network)},
		{File: mco.DNSFile, Object: singleton(&configv1.DNS{Spec: configv1.DNSSpec{BaseDomain: c.domain()}})},
		{File: "manifests/cluster-scheduler-02-config.yml", Object: singleton(&configv1.Scheduler{Spec: configv1.SchedulerSpec{MastersSchedulable: workers == 0}})},
		{File: mco.PullSecretFile, Object: pullSecret(c)},
		{File: mco.RootCAFile, Object: mco.RootCA.With(map[string]string{mco.RootCAKey: certificates("root-ca")})},
		{File: mco.KubeCAFile, Object: mco.InstallerKubeCA.With(kubeCABundle())},
		{File: mco.ClusterVersionFile, Object: newClusterVersion()},
		{File: mco.ImagesFile, Object: images(p.Payload)},
		{File: mco.OSImageFile, Object: osImages(p.Payload)},
	}
	if c.AdditionalTrustBundle != "" {
		bundle := mco.TrustBundle.With(map[string]string{mco.BundleKey: c.AdditionalTrustBundle})
		manifests = append(manifests, Manifest{File: mco.TrustBundleFile, Object: bundle})
	}
	mirrors := slices.Concat(contentSources(p.Installer, c), digestSources(c))
	return slices.Concat(manifests, gates, cloudConfig(c), mirrors, machineConfigs(p.Installer, c)), nil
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
	return mco.ClusterConfig.With(map[string]string{mco.InstallConfigKey: string(data)}), nil
}

// StoredConfig returns the install-config that the installer keeps in
// ConfigMap/kube-system/cluster-config-v1, if object is that ConfigMap.
func StoredConfig(object client.Object) ([]byte, bool) {
	configMap, ok := object.(*corev1.ConfigMap)
	if !ok || client.ObjectKeyFromObject(object) != mco.ClusterConfig.Key() {
		return nil, false
	}
	return mco.ConfigMapValue(configMap, mco.InstallConfigKey), true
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
		spec.TrustedCA.Name = mco.TrustBundle.Key().Name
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

func featureGate(rules release.Installer, c *Config) ([]Manifest, error) {
	if c.FeatureSet == configv1.Default && !rules.AlwaysWritesFeatureGate {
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
	return []Manifest{{File: mco.FeatureGateFile, Object: gate}}, nil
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

func contentSources(rules release.Installer, c *Config) []Manifest {
	policy := func(suffix string, mirrors ...Mirror) Manifest {
		object := named("image-policy"+suffix, &operatorv1alpha1.ImageContentSourcePolicy{})
		for _, entry := range mirrors {
			rule := operatorv1alpha1.RepositoryDigestMirrors{Source: entry.Source, Mirrors: slices.Clone(entry.Mirrors)}
			object.Spec.RepositoryDigestMirrors = append(object.Spec.RepositoryDigestMirrors, rule)
		}
		return Manifest{File: "manifests/image-content-source-policy" + suffix + ".yaml", Object: object}
	}
	if rules.OneContentSourcePolicy && len(c.ImageContentSources) > 0 {
		return []Manifest{policy("", c.ImageContentSources...)}
	}
	var manifests []Manifest
	for i, entry := range c.ImageContentSources {
		manifests = append(manifests, policy(fmt.Sprintf("-%d", i), entry))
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
	return []Manifest{{File: "manifests/image-digest-mirror-set.yaml", Object: set}}
}
