// Package noproxy computes a Proxy's status. The installer and the network
// operator each do so, by rules that have not always agreed.
package noproxy

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

// These are only ever strings here.
const (
	metadataAddress = "169.254.169.254"
	azureWireServer = "168.63.129.16"
)

// Cluster is what the rules draw on.
type Cluster struct {
	Infrastructure  *configv1.Infrastructure
	Network         *configv1.Network
	MachineNetworks []string
	MachineCIDR     string
	Masters         int
}

// Wanted reports whether spec names a proxy. Otherwise the status is empty.
func Wanted(spec configv1.ProxySpec) bool { return spec.HTTPProxy != "" || spec.HTTPSProxy != "" }

// Status returns the status of a Proxy with this spec. The entries of noProxy
// are sorted and free of repeats, but neither trimmed nor normalised.
func Status(rules release.NoProxy, spec configv1.ProxySpec, cluster Cluster) configv1.ProxyStatus {
	if !Wanted(spec) {
		return configv1.ProxyStatus{}
	}
	status := configv1.ProxyStatus{HTTPProxy: spec.HTTPProxy, HTTPSProxy: spec.HTTPSProxy, NoProxy: spec.NoProxy}
	if spec.NoProxy == "*" && rules.KeepWildcard {
		return status
	}
	entries := slices.Concat(strings.Split(spec.NoProxy, ","),
		cluster.hosts(rules), cluster.networks(rules), cluster.platformEntries(rules))
	entries = slices.DeleteFunc(entries, func(entry string) bool { return entry == "" })
	slices.Sort(entries)
	status.NoProxy = strings.Join(slices.Compact(entries), ",")
	return status
}

func (c Cluster) hosts(rules release.NoProxy) []string {
	infra := c.Infrastructure.Status
	entries := []string{"localhost", "127.0.0.1", hostOf(infra.APIServerInternalURL)}
	if rules.ClusterSuffixes {
		entries = append(entries, ".svc", ".cluster.local")
	}
	if rules.ExternalAPI {
		entries = append(entries, hostOf(infra.APIServerURL))
	}
	if rules.EtcdHosts {
		for i := range c.Masters {
			entries = append(entries, fmt.Sprintf("etcd-%d.%s", i, infra.EtcdDiscoveryDomain))
		}
	}
	return entries
}

func (c Cluster) networks(rules release.NoProxy) []string {
	entries := slices.Clone(c.Network.Spec.ServiceNetwork)
	if !rules.AllServiceNetworks {
		entries = entries[:min(1, len(entries))]
	}
	for _, network := range c.Network.Spec.ClusterNetwork {
		entries = append(entries, network.CIDR)
	}
	if c.within(rules.MachineNetwork) {
		entries = append(entries, c.MachineNetworks...)
	}
	if rules.MachineCIDR {
		entries = append(entries, c.MachineCIDR)
	}
	return entries
}

func (c Cluster) platformEntries(rules release.NoProxy) []string {
	var entries []string
	if c.within(rules.MetadataAddress) {
		entries = append(entries, metadataAddress)
	}
	if rules.GCPMetadataNames && mco.PlatformType(c.Infrastructure) == configv1.GCPPlatformType {
		entries = append(entries, "metadata", "metadata.google.internal", "metadata.google.internal.")
	}
	if status := c.Infrastructure.Status.PlatformStatus; rules.AWSNodeDomain && status != nil && status.AWS != nil {
		entries = append(entries, awsNodeDomain(status.AWS.Region))
	}
	if status := c.Infrastructure.Status.PlatformStatus; rules.AzureEndpoints && status != nil && status.Azure != nil {
		entries = append(entries, azureEndpoints(status.Azure)...)
	}
	return entries
}

func azureEndpoints(azure *configv1.AzurePlatformStatus) []string {
	switch azure.CloudName {
	case "", configv1.AzurePublicCloud:
		return nil
	case configv1.AzureStackCloud:
		return []string{azureWireServer, azure.ARMEndpoint}
	}
	return []string{azureWireServer}
}

func (c Cluster) within(scope release.PlatformScope) bool {
	switch mco.PlatformType(c.Infrastructure) {
	case configv1.AWSPlatformType, configv1.AzurePlatformType, configv1.GCPPlatformType, configv1.OpenStackPlatformType:
		return scope == release.Everywhere || scope == release.CloudsAndBareMetal || scope == release.Clouds
	case configv1.BareMetalPlatformType:
		return scope == release.Everywhere || scope == release.CloudsAndBareMetal
	}
	return scope == release.Everywhere
}

func awsNodeDomain(region string) string {
	if region == "us-east-1" {
		return ".ec2.internal"
	}
	return "." + region + ".compute.internal"
}

func hostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return parsed.Hostname()
}
