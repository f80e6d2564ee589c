// Package controllerconfig derives the ControllerConfig. The two sides share
// Build, and each gathers its own Sources: bootstrap from files, the operator
// from the API.
package controllerconfig

import (
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

// dnsHost is the cluster DNS service's host number in the service network.
const dnsHost = 10

// Sources is what a ControllerConfig is made from.
type Sources struct {
	Infrastructure                  *configv1.Infrastructure
	Network                         *configv1.Network
	DNS                             *configv1.DNS
	RootCA, KubeCA, Images, OSImage *corev1.ConfigMap

	// The rest may be nil. Only bootstrap has a Version, and only the cluster a PullSecret.
	PullSecret   *corev1.ObjectReference
	Proxy        *configv1.Proxy
	Version      *configv1.ClusterVersion
	CloudConfig  *corev1.ConfigMap
	TrustBundles []*corev1.ConfigMap
	// GeneratedCloudConfig is what the config operator made of CloudConfig.
	GeneratedCloudConfig *corev1.ConfigMap
	// Each of these has a key for each registry. Only the cluster has them.
	RegistryCAs, UserRegistryCAs *corev1.ConfigMap
}

// Build returns the ControllerConfig for s.
func Build(p *release.Profile, s Sources) (*mcfgv1.ControllerConfig, error) {
	services, err := serviceNetworks(s.Network)
	if err != nil {
		return nil, err
	}
	spec := mcfgv1.ControllerConfigSpec{
		ClusterDNSIP: hostIn(services[0], dnsHost).String(),
		IPFamilies:   ipFamilies(p.Inputs, services),
		NetworkType:  s.Network.Spec.NetworkType,
		Infra:        infrastructure(s.Infrastructure),
		DNS:          &configv1.DNS{TypeMeta: typeMeta("DNS"), ObjectMeta: singleton(), Spec: *s.DNS.Spec.DeepCopy()},
		PullSecret:   s.PullSecret,

		Platform:            mco.PlatformName(s.Infrastructure),
		EtcdDiscoveryDomain: s.Infrastructure.Status.EtcdDiscoveryDomain,

		Images:                         maps.Clone(s.Images.Data),
		OSImageURL:                     s.OSImage.Data[mco.OSImageKey],
		BaseOSContainerImage:           s.OSImage.Data[mco.BaseOSImageKey],
		BaseOSExtensionsContainerImage: s.OSImage.Data[mco.ExtensionsImageKey],

		CloudProviderConfig: string(mco.ConfigMapValue(s.CloudConfig, s.Infrastructure.Spec.CloudConfig.Key)),
	}
	if s.GeneratedCloudConfig != nil {
		spec.CloudProviderConfig = string(mco.ConfigMapValue(s.GeneratedCloudConfig, mco.CloudConfigKey))
	}
	if running := s.Network.Status.NetworkType; running != "" {
		spec.NetworkType = running
	}
	if s.Proxy != nil && s.Proxy.Status != (configv1.ProxyStatus{}) {
		spec.Proxy = s.Proxy.Status.DeepCopy()
	}
	if s.Version != nil {
		spec.ReleaseImage = s.Version.Status.Desired.Image
	}
	setCertificates(&spec, p.Inputs.KubeCA, s)
	return &mcfgv1.ControllerConfig{
		TypeMeta: metav1.TypeMeta{APIVersion: mcfgv1.GroupVersion.String(), Kind: "ControllerConfig"},
		ObjectMeta: metav1.ObjectMeta{Name: mco.ControllerConfigName, Annotations: map[string]string{
			mco.GeneratedByVersion:  p.Payload.OperatorVersion,
			mco.ReleaseImageVersion: p.Payload.Version,
		}},
		Spec: spec,
	}, nil
}

func setCertificates(spec *mcfgv1.ControllerConfigSpec, rules release.KubeCA, s Sources) {
	spec.KubeAPIServerServingCAData = mco.ConfigMapValue(s.KubeCA, mco.BundleKey)
	spec.CloudProviderCAData = mco.ConfigMapValue(s.CloudConfig, mco.CloudCAKey)
	spec.RootCAData = mco.ConfigMapValue(s.RootCA, mco.RootCAKey)
	if rules.InRootCA {
		spec.RootCAData = slices.Concat(spec.RootCAData, spec.KubeAPIServerServingCAData)
	}
	for _, bundle := range s.TrustBundles {
		spec.AdditionalTrustBundle = append(spec.AdditionalTrustBundle, mco.ConfigMapValue(bundle, mco.BundleKey)...)
	}
	spec.ImageRegistryBundleData = registryBundles(s.RegistryCAs)
	spec.ImageRegistryBundleUserData = registryBundles(s.UserRegistryCAs)
}

func registryBundles(source *corev1.ConfigMap) (bundles []mcfgv1.ImageRegistryBundle) {
	if source == nil {
		return nil
	}
	for _, registry := range slices.Concat(slices.Sorted(maps.Keys(source.Data)), slices.Sorted(maps.Keys(source.BinaryData))) {
		bundles = append(bundles, mcfgv1.ImageRegistryBundle{File: registry, Data: mco.ConfigMapValue(source, registry)})
	}
	return bundles
}

func serviceNetworks(network *configv1.Network) ([]netip.Prefix, error) {
	if len(network.Spec.ServiceNetwork) == 0 {
		return nil, errors.New("service cidr is empty in Network")
	}
	var prefixes []netip.Prefix
	for i, cidr := range network.Spec.ServiceNetwork {
		prefix, err := netip.ParsePrefix(cidr)
		if err != nil || !prefix.Contains(hostIn(prefix, dnsHost)) {
			return nil, fmt.Errorf("spec.serviceNetwork[%d] of the Network is not a CIDR with room for %d hosts", i, dnsHost)
		}
		prefixes = append(prefixes, prefix)
	}
	return prefixes, nil
}

func hostIn(prefix netip.Prefix, number int) netip.Addr {
	address := prefix.Masked().Addr()
	for range number {
		address = address.Next()
	}
	return address
}

func ipFamilies(rules release.Inputs, services []netip.Prefix) mcfgv1.IPFamiliesType {
	firstIsV6 := services[0].Addr().Is6()
	dual := slices.ContainsFunc(services, func(p netip.Prefix) bool { return p.Addr().Is6() != firstIsV6 })
	switch {
	case dual && firstIsV6 && rules.IPv6Primary:
		return mcfgv1.IPFamiliesDualStackIPv6Primary
	case dual:
		return mcfgv1.IPFamiliesDualStack
	case firstIsV6:
		return mcfgv1.IPFamiliesIPv6
	}
	return mcfgv1.IPFamiliesIPv4
}

// infrastructure leaves out the metadata, which would make the ControllerConfig
// change with every write to the original.
func infrastructure(original *configv1.Infrastructure) *configv1.Infrastructure {
	infra := original.DeepCopy()
	infra.TypeMeta, infra.ObjectMeta = typeMeta("Infrastructure"), singleton()
	if infra.Status.PlatformStatus == nil {
		infra.Status.PlatformStatus = &configv1.PlatformStatus{}
	}
	infra.Status.PlatformStatus.Type = mco.PlatformType(original)
	return infra
}

func typeMeta(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: configv1.GroupVersion.String(), Kind: kind}
}

func singleton() metav1.ObjectMeta { return metav1.ObjectMeta{Name: mco.Singleton} }
