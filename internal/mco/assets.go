package mco

import (
	"cmp"
	"path"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// The files that bootstrap opens by name. The real one is handed the last three
// as a certificate file and as flags.
const (
	InfrastructureFile = "manifests/cluster-infrastructure-02-config.yml"
	NetworkFile        = "manifests/cluster-network-02-config.yml"
	DNSFile            = "manifests/cluster-dns-02-config.yml"
	ProxyFile          = "manifests/cluster-proxy-01-config.yaml"
	TrustBundleFile    = "manifests/user-ca-bundle-config.yaml"
	CloudConfigFile    = "manifests/cloud-provider-config.yaml"
	RootCAFile         = "manifests/kube-system-configmap-root-ca.yaml"
	PullSecretFile     = "manifests/openshift-config-secret-pull-secret.yaml"
	ClusterVersionFile = "manifests/cvo-overrides.yaml"
	KubeCAFile         = "tls/kube-ca.yaml"
	ImagesFile         = "payload/machine-config-operator-images.yaml"
	OSImageFile        = "payload/machine-config-osimageurl.yaml"
)

// GeneratedCloudConfigFile is the config operator's output, which only a scenario supplies.
const GeneratedCloudConfigFile = "manifests/cloud-provider-config-generated.yaml"

// FeatureGateFile is the installer's FeatureGate, which the MCO finds by kind.
const FeatureGateFile = "openshift/99_feature-gate.yaml"

// CompareFiles orders files as they lie in the bootstrap host's one folder.
func CompareFiles(a, b string) int { return strings.Compare(path.Base(a), path.Base(b)) }

// ClusterVersionName is the name of the one ClusterVersion.
const ClusterVersionName = "version"

// ConfigMap names a ConfigMap as "namespace/name".
type ConfigMap string

// The well-known ConfigMaps.
const (
	ClusterConfig ConfigMap = SystemNamespace + "/cluster-config-v1"
	RootCA        ConfigMap = SystemNamespace + "/root-ca"
	TrustBundle   ConfigMap = ConfigNamespace + "/user-ca-bundle"
	CloudConfig   ConfigMap = ConfigNamespace + "/cloud-provider-config"
	// Images has a key for each image, where the real one has them in one JSON
	// document, so that a scenario can patch them one by one.
	Images  ConfigMap = Namespace + "/machine-config-operator-images"
	OSImage ConfigMap = Namespace + "/machine-config-osimageurl"

	// Other operators write these two.
	GeneratedCloudConfig ConfigMap = ManagedConfigNamespace + "/kube-cloud-config"
	RegistryCA           ConfigMap = ManagedConfigNamespace + "/image-registry-ca"

	// The kube CA bundle, as described by release.KubeCA.
	InstallerKubeCA ConfigMap = ConfigNamespace + "/kube-ca"
	BootstrapKubeCA ConfigMap = ConfigNamespace + "/initial-kube-apiserver-server-ca"
	OperatorKubeCA  ConfigMap = ConfigNamespace + "/initial-client-ca"
	LiveKubeCA      ConfigMap = ManagedConfigNamespace + "/kube-apiserver-client-ca"
	BootstrapDone   ConfigMap = SystemNamespace + "/bootstrap"
)

// WellKnown reports whether the Machine Config Operator opens this ConfigMap by its name.
func (c ConfigMap) WellKnown() bool {
	return slices.Contains([]ConfigMap{
		ClusterConfig, RootCA, TrustBundle, CloudConfig, Images, OSImage, GeneratedCloudConfig, RegistryCA,
		InstallerKubeCA, BootstrapKubeCA, OperatorKubeCA, LiveKubeCA, BootstrapDone,
	}, c)
}

// Keys of the well-known ConfigMaps.
const (
	InstallConfigKey = "install-config"
	RootCAKey        = "ca.crt"
	BundleKey        = "ca-bundle.crt"
	CloudCAKey       = "ca-bundle.pem"
	CloudConfigKey   = "cloud.conf"

	OSImageKey         = "osImageURL"
	BaseOSImageKey     = "baseOSContainerImage"
	ExtensionsImageKey = "baseOSExtensionsContainerImage"
)

// InConfigNamespace names a ConfigMap that a config.openshift.io object refers to.
func InConfigNamespace(name string) ConfigMap { return ConfigMap(ConfigNamespace + "/" + name) }

// Key returns the namespace and name.
func (c ConfigMap) Key() types.NamespacedName {
	namespace, name, _ := strings.Cut(string(c), "/")
	return types.NamespacedName{Namespace: namespace, Name: name}
}

// In returns the ConfigMap among some objects, or nil.
func (c ConfigMap) In(objects Objects) *corev1.ConfigMap {
	return FindIn[*corev1.ConfigMap](objects, c.Key().Namespace, c.Key().Name)
}

// With returns the ConfigMap with this data.
func (c ConfigMap) With(data map[string]string) *corev1.ConfigMap {
	key := c.Key()
	return &corev1.ConfigMap{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
		ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name},
		Data:       data,
	}
}

// ConfigMapValue returns one entry of a ConfigMap, which may be nil.
func ConfigMapValue(configMap *corev1.ConfigMap, key string) []byte {
	switch {
	case configMap == nil:
		return nil
	case configMap.Data[key] != "":
		return []byte(configMap.Data[key])
	}
	return configMap.BinaryData[key]
}

// PlatformType returns the platform that an Infrastructure states in either of
// its two fields, or None.
func PlatformType(infra *configv1.Infrastructure) configv1.PlatformType {
	var stated configv1.PlatformType
	if status := infra.Status.PlatformStatus; status != nil {
		stated = status.Type
	}
	return cmp.Or(stated, infra.Status.Platform, configv1.NonePlatformType) //nolint:staticcheck // 4.1 has only this field
}

// PlatformName is PlatformType as an install-config spells it.
func PlatformName(infra *configv1.Infrastructure) string {
	return strings.ToLower(string(PlatformType(infra)))
}
