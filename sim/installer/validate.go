package installer

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/mcosim/mcosim/internal/release"
)

// A rule is one thing that an install-config can get wrong.
type rule struct {
	broken        bool
	path, problem string
}

func firstBroken(rules []rule) (path, problem string) {
	for _, r := range rules {
		if r.broken {
			return r.path, r.problem
		}
	}
	return "", ""
}

// firstProblem finds what the model cannot work with.
func (c *Config) firstProblem() (path, problem string) {
	masters, workers := c.Replicas()
	_, gatesErr := customGates(c.FeatureGates)
	const notCIDR = "want CIDRs, such as 10.0.0.0/16"
	return firstBroken([]rule{
		{c.Metadata.Name == "", "metadata.name", "the cluster needs a name"},
		{c.BaseDomain == "", "baseDomain", "the cluster needs a domain"},
		{len(c.Platform) != 1, "platform", fmt.Sprintf("want one platform, got %d", len(c.Platform))},
		{masters < 1 || masters > maxReplicas, "controlPlane.replicas", fmt.Sprintf("want 1 to %d", maxReplicas)},
		{workers > maxReplicas || slices.ContainsFunc(c.Compute, func(p MachinePool) bool { return uint(p.replicas()) > maxReplicas }),
			"compute", fmt.Sprintf("want 0 to %d replicas", maxReplicas)},
		{!validCIDRs(c.MachineNetworks()), "networking.machineNetwork", notCIDR},
		{!validCIDRs(cidrs(c.Networking.ClusterNetwork)), "networking.clusterNetwork", notCIDR},
		{!validCIDRs(c.Networking.ServiceNetwork), "networking.serviceNetwork", notCIDR},
		{len(c.FeatureGates) > 0 && c.FeatureSet != configv1.CustomNoUpgrade, "featureGates", "these need featureSet: CustomNoUpgrade"},
		{gatesErr != nil, "featureGates", fmt.Sprint(gatesErr)},
	})
}

func validCIDRs(all []string) bool {
	return !slices.ContainsFunc(all, func(cidr string) bool {
		_, err := netip.ParsePrefix(cidr)
		return err != nil
	})
}

// RefusedBy returns the first field that the release's installer refuses
// although the model could play it, and why. Both are empty if there is none.
func (c *Config) RefusedBy(p *release.Profile) (path, problem string) {
	const notSubnet = "the installer wants the first address of a network, and not 0.0.0.0"
	rules := []rule{
		{slices.ContainsFunc(c.MachineNetworks(), isNoSubnet), "networking.machineNetwork", notSubnet},
		{slices.ContainsFunc(cidrs(c.Networking.ClusterNetwork), isNoSubnet), "networking.clusterNetwork", notSubnet},
		{slices.ContainsFunc(c.Networking.ServiceNetwork, isNoSubnet), "networking.serviceNetwork", notSubnet},
		{
			!slices.Contains([]configv1.CPUPartitioningMode{"", configv1.CPUPartitioningNone, configv1.CPUPartitioningAllNodes}, c.CPUPartitioningMode),
			"cpuPartitioningMode", "want None or AllNodes",
		},
	}
	// A misspelt field of the proxy is reported as not modelled.
	misspelt := slices.ContainsFunc(c.Unmodelled, func(field string) bool { return strings.HasPrefix(field, "proxy.") })
	if proxy := c.asKnownTo(p.Installer).Proxy; proxy != nil && !misspelt {
		listed := proxy.NoProxy != "" && proxy.NoProxy != "*"
		rules = append(rules,
			rule{proxy.HTTPProxy == "" && proxy.HTTPSProxy == "", "proxy", "the installer wants httpProxy or httpsProxy"},
			rule{proxy.NoProxy == "*" && !p.Installer.NoProxy.KeepWildcard, "proxy.noProxy", "the installer of " + p.Name + " refuses *"},
			rule{strings.Contains(proxy.NoProxy, " "), "proxy.noProxy", "the installer refuses spaces"},
			rule{
				listed && slices.ContainsFunc(strings.Split(proxy.NoProxy, ","), isNoDestination),
				"proxy.noProxy", "the installer wants each entry to be an address, a CIDR or a lower-case domain with no wildcard",
			},
		)
	}
	return firstBroken(rules)
}

func isNoSubnet(cidr string) bool {
	prefix, err := netip.ParsePrefix(cidr)
	return err != nil || prefix.Addr().IsUnspecified() || prefix != prefix.Masked()
}

func isNoDestination(entry string) bool {
	_, notAddress := netip.ParseAddr(entry)
	_, notCIDR := netip.ParsePrefix(entry)
	domain := strings.TrimSuffix(strings.TrimPrefix(entry, "."), ".")
	return notAddress != nil && notCIDR != nil && len(validation.IsDNS1123Subdomain(domain)) > 0
}
