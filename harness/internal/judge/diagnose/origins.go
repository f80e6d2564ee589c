package diagnose

import (
	"regexp"
	"slices"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/mco"
)

// A route says where a setting lands on a node and which inputs it comes from.
type route struct {
	// path and key match a difference and one of its clues. Nil matches any.
	path, key *regexp.Regexp
	// via is the ControllerConfig field that carries the setting, if one does.
	via string
	// from is the inputs that may supply it, the likeliest first. One without a
	// name stands for any object of its kind.
	from []result.Input
	// sole says that nothing else writes the setting, so the lines alone show the input.
	sole bool
}

func singleton(kind, field string) []result.Input {
	return []result.Input{{Kind: kind, Name: mco.Singleton, Field: field}}
}

func configMaps(key string, names ...string) []result.Input {
	var inputs []result.Input
	for _, name := range names {
		inputs = append(inputs, result.Input{Kind: "ConfigMap", Name: name, Field: "data." + key})
	}
	return inputs
}

var (
	pattern = regexp.MustCompile

	kubeletConf = pattern(`^/etc/kubernetes/kubelet\.conf$`)
	rootCAFile  = pattern(`^/etc/kubernetes/ca\.crt$|/etcd-member/root-ca\.crt$`)
	rootCA      = configMaps("ca.crt", "root-ca")
	kubeCA      = configMaps("ca-bundle.crt", "initial-kube-apiserver-server-ca", "initial-client-ca", "kube-apiserver-client-ca")
	osImage     = configMaps("osImageURL", "machine-config-osimageurl")
	mirrors     = []result.Input{
		{Kind: "ImageContentSourcePolicy", Field: "spec.repositoryDigestMirrors"},
		{Kind: "ImageDigestMirrorSet", Field: "spec.imageDigestMirrors"},
		{Kind: "ImageTagMirrorSet", Field: "spec.imageTagMirrors"},
	}
	imagePolicies   = []result.Input{{Kind: "ClusterImagePolicy", Field: "spec"}, {Kind: "ImagePolicy", Field: "spec"}}
	registrySources = singleton("Image", "spec.registrySources")
)

// routes is in order of precedence.
var routes = []route{
	{key: pattern(`(?i)(^|\W)no_proxy$`), via: "spec.proxy.noProxy", from: singleton("Proxy", "status.noProxy"), sole: true},
	{key: pattern(`(?i)(^|\W)http_proxy$`), via: "spec.proxy.httpProxy", from: singleton("Proxy", "status.httpProxy"), sole: true},
	{key: pattern(`(?i)(^|\W)https_proxy$`), via: "spec.proxy.httpsProxy", from: singleton("Proxy", "status.httpsProxy"), sole: true},
	{key: pattern(`/proxy\.env$`), via: "spec.proxy", from: singleton("Proxy", "status"), sole: true},

	{path: rootCAFile, key: pattern("^" + firstCertificateKey), via: "spec.rootCAData", from: slices.Concat(rootCA, kubeCA)},
	{path: rootCAFile, via: "spec.rootCAData", from: slices.Concat(kubeCA, rootCA)},
	{path: pattern(`/kubelet-ca\.crt$`), via: "spec.kubeAPIServerServingCAData", from: kubeCA},
	{path: pattern(`/etcd-member/ca\.crt$`), from: configMaps("ca-bundle.crt", "etcd-serving-ca")},
	{path: pattern(`/etcd-member/metric-ca\.crt$`), from: configMaps("ca-bundle.crt", "etcd-metric-serving-ca")},
	{path: pattern(`user-ca-bundle\.crt$`), via: "spec.additionalTrustBundle", from: configMaps("ca-bundle.crt", "user-ca-bundle")},
	{path: pattern(`/cloud-config/ca-bundle\.pem$`), via: "spec.cloudProviderCAData", from: configMaps("ca-bundle.pem", "cloud-provider-config", "kube-cloud-config")},
	{path: pattern(`/cloud\.conf$`), via: "spec.cloudProviderConfig", from: append(configMaps("config", "cloud-provider-config"), configMaps("cloud.conf", "kube-cloud-config")...)},
	{path: pattern(`^/var/lib/kubelet/config\.json$`), from: []result.Input{{Kind: "Secret", Name: mco.PullSecretName, Field: "data..dockerconfigjson"}}, sole: true},

	{path: kubeletConf, key: pattern(`^featureGates\.`), from: append(singleton("FeatureGate", "spec.featureSet"), singleton("FeatureGate", "spec.customNoUpgrade")...), sole: true},
	{path: kubeletConf, key: pattern(`^nodeStatusUpdateFrequency$`), from: singleton("Node", "spec.workerLatencyProfile")},
	{path: kubeletConf, key: pattern(`^tls(CipherSuites|MinVersion)$`), from: singleton("APIServer", "spec.tlsSecurityProfile")},
	{path: kubeletConf, key: pattern(`^clusterDNS$`), via: "spec.clusterDNSIP", from: singleton("Network", "spec.serviceNetwork")},
	{path: pattern(`^kernelArguments$`), key: pattern(`cgroup|^psi=`), from: singleton("Node", "spec.cgroupMode")},

	{path: pattern(`^/etc/containers/registries\.conf$`), key: pattern(`mirror`), from: slices.Concat(mirrors, registrySources)},
	{path: pattern(`^/etc/containers/registries\.conf$`), from: slices.Concat(registrySources, mirrors)},
	{path: pattern(`^/etc/containers/policy\.json$`), key: pattern(`sigstoreSigned`), from: imagePolicies},
	{path: pattern(`^/etc/containers/policy\.json$`), from: slices.Concat(registrySources, imagePolicies, mirrors)},
	{path: pattern(`/sigstore-registries\.yaml$`), from: slices.Concat(imagePolicies, mirrors)},
	{path: pattern(`^/etc/crio/policies/`), from: imagePolicies[1:]},
	{path: pattern(`/01-ctrcfg-`), from: []result.Input{{Kind: "ContainerRuntimeConfig", Field: "spec.containerRuntimeConfig"}}},

	{path: pattern(`^osImageURL$`), via: "spec.osImageURL", from: osImage},
	{path: pattern(`^osImageURL$`), via: "spec.baseOSContainerImage", from: osImage},
	{path: pattern(`^baseOSExtensionsContainerImage$`), via: "spec.baseOSExtensionsContainerImage", from: configMaps("baseOSExtensionsContainerImage", "machine-config-osimageurl")},
	{key: pattern(`(^|[._])image$|@sha256:`), via: "spec.images", from: configMaps("images.json", "machine-config-operator-images")},
	{key: pattern(`^--cloud-provider$`), via: "spec.platform", from: singleton("Infrastructure", "status.platformStatus.type")},
	{key: pattern(`^--node-ip$`), via: "spec.ipFamilies", from: singleton("Network", "spec.serviceNetwork")},
	{path: pattern(`^(ovs|openvswitch)`), via: "spec.networkType", from: singleton("Network", "spec.networkType")},
}

// embedded maps the ControllerConfig fields that hold a whole object to its kind.
var embedded = map[string]string{"spec.infra.": "Infrastructure", "spec.dns.": "DNS"}

// generators maps the names that the controllers give their MachineConfigs,
// before and after 4.6, to the input that each is made for.
var generators = []struct {
	name *regexp.Regexp
	from result.Input
}{
	{pattern(`^97-.+-generated-kubelet$`), result.Input{Kind: "Node", Name: mco.Singleton, Field: "spec"}},
	{pattern(`^98-.+-` + generated + `-kubelet$`), result.Input{Kind: "FeatureGate", Name: mco.Singleton, Field: "spec.featureSet"}},
	{pattern(`^99-.+-` + generated + `-kubelet(-\d+)?$`), result.Input{Kind: "KubeletConfig", Field: "spec.kubeletConfig"}},
	{pattern(`^99-.+-` + generated + `-containerruntime(-\d+)?$`), result.Input{Kind: "ContainerRuntimeConfig", Field: "spec.containerRuntimeConfig"}},
	// Image/cluster owns this one, whichever input it is made for.
	{pattern(`^99-.+-` + generated + `-registries$`), result.Input{}},
	{pattern(`^(00-(master|worker)|01-(master|worker)-(kubelet|container-runtime))$`), result.Input{Kind: "ControllerConfig", Name: mco.ControllerConfigName}},
}

// generated matches the word, or the pool's UID, which is empty at bootstrap.
const generated = `(generated|[0-9a-f-]{36}|)`
