package installer

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	configv1 "github.com/openshift/api/config/v1"
	"k8s.io/utils/ptr"

	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
)

const (
	defaultReplicas = 3
	// maxReplicas is twice the largest cluster that Kubernetes supports.
	maxReplicas = 10_000
)

// Config is the part of an install-config that bears on MachineConfigs. It
// encodes to JSON that ParseConfig reads back.
type Config struct {
	APIVersion   string        `json:"apiVersion"`
	Metadata     Metadata      `json:"metadata"`
	BaseDomain   string        `json:"baseDomain"`
	ControlPlane MachinePool   `json:"controlPlane"`
	Compute      []MachinePool `json:"compute"`
	Networking   Networking    `json:"networking"`
	// Platform has one entry.
	Platform map[string]Platform `json:"platform"`

	PullSecret                  string              `json:"pullSecret,omitempty"`
	SSHKey                      string              `json:"sshKey,omitempty"`
	FIPS                        bool                `json:"fips,omitempty"`
	Proxy                       *Proxy              `json:"proxy,omitempty"`
	AdditionalTrustBundle       string              `json:"additionalTrustBundle,omitempty"`
	AdditionalTrustBundlePolicy string              `json:"additionalTrustBundlePolicy,omitempty"`
	ImageContentSources         []Mirror            `json:"imageContentSources,omitempty"`
	ImageDigestSources          []Mirror            `json:"imageDigestSources,omitempty"`
	FeatureSet                  configv1.FeatureSet `json:"featureSet,omitempty"`
	// FeatureGates has entries of the form "Name=true", for the set CustomNoUpgrade.
	FeatureGates        []string                     `json:"featureGates,omitempty"`
	CPUPartitioningMode configv1.CPUPartitioningMode `json:"cpuPartitioningMode,omitempty"`

	// Unmodelled lists the fields that were set and may bear on MachineConfigs,
	// but that the model does not read.
	Unmodelled []string `json:"-"`
}

// Metadata names the cluster.
type Metadata struct {
	Name string `json:"name"`
}

// MachinePool is a group of like machines.
type MachinePool struct {
	Name           string `json:"name"`
	Replicas       *int   `json:"replicas"`
	Hyperthreading string `json:"hyperthreading,omitempty"`
}

// Networking is the cluster's address ranges and network plugin.
type Networking struct {
	NetworkType    string    `json:"networkType,omitempty"`
	MachineNetwork []Network `json:"machineNetwork"`
	ClusterNetwork []Network `json:"clusterNetwork"`
	ServiceNetwork []string  `json:"serviceNetwork"`
	// MachineCIDR is deprecated. It stays only beside a machineNetwork, where
	// the installer ignores it and still stores it.
	MachineCIDR string `json:"machineCIDR,omitempty"`
}

// Network is one address range.
type Network struct {
	CIDR       string `json:"cidr"`
	HostPrefix uint32 `json:"hostPrefix,omitempty"`
}

// Platform is the settings of any one platform.
type Platform struct {
	Region       string        `json:"region,omitempty"`
	APIVIPs      []string      `json:"apiVIPs,omitempty"`
	IngressVIPs  []string      `json:"ingressVIPs,omitempty"`
	LoadBalancer *LoadBalancer `json:"loadBalancer,omitempty"`

	// These two are azure's.
	CloudName   configv1.AzureCloudEnvironment `json:"cloudName,omitempty"`
	ARMEndpoint string                         `json:"armEndpoint,omitempty"`
	// These two are external's.
	PlatformName           string                               `json:"platformName,omitempty"`
	CloudControllerManager configv1.CloudControllerManagerState `json:"cloudControllerManager,omitempty"`
}

// LoadBalancer says who balances the virtual addresses.
type LoadBalancer struct {
	Type configv1.PlatformLoadBalancerType `json:"type"`
}

// Proxy is the cluster-wide proxy.
type Proxy struct {
	HTTPProxy  string `json:"httpProxy,omitempty"`
	HTTPSProxy string `json:"httpsProxy,omitempty"`
	NoProxy    string `json:"noProxy,omitempty"`
}

// Mirror lists the mirrors of one repository.
type Mirror struct {
	Source  string   `json:"source"`
	Mirrors []string `json:"mirrors"`
}

// oldSpellings is the deprecated fields that the installer still converts.
type oldSpellings struct {
	Networking struct {
		Type            string    `json:"type"`
		ServiceCIDR     string    `json:"serviceCIDR"`
		ClusterNetworks []Network `json:"clusterNetworks"`
	} `json:"networking"`
	Platform map[string]struct {
		APIVIP     string `json:"apiVIP"`
		IngressVIP string `json:"ingressVIP"`
	} `json:"platform"`
}

// ParseConfig reads an install-config and applies the installer's defaults.
func ParseConfig(file manifest.File) (*Config, error) {
	documents, err := manifest.Parse(file)
	if err != nil {
		return nil, err
	}
	if len(documents) != 1 {
		return nil, exit.BadInput.Errorf("%s: an install-config is one document, and this file has %d", file.Name, len(documents))
	}
	return DecodeConfig(documents[0])
}

// DecodeConfig is ParseConfig for a document that is already parsed.
func DecodeConfig(document manifest.Document) (*Config, error) {
	var (
		c      Config
		old    oldSpellings
		fields map[string]json.RawMessage
	)
	if err := cmp.Or(document.Decode(&c), document.Decode(&old), document.Decode(&fields)); err != nil {
		return nil, err
	}
	c.convert(old)
	c.applyDefaults()
	c.Unmodelled = unmodelled(fields)
	if path, problem := c.firstProblem(); problem != "" {
		return nil, document.Errorf(path, "%s", problem)
	}
	return &c, nil
}

// Replicas returns how many machines of each role there are.
func (c *Config) Replicas() (masters, workers int) {
	for _, pool := range c.Compute {
		workers += pool.replicas()
	}
	return c.ControlPlane.replicas(), workers
}

// PlatformName returns the key under platform, such as "aws".
func (c *Config) PlatformName() string {
	for name := range c.Platform {
		return name
	}
	return ""
}

// MachineNetworks returns the CIDRs of the machine networks.
func (c *Config) MachineNetworks() []string { return cidrs(c.Networking.MachineNetwork) }

func (c *Config) domain() string { return c.Metadata.Name + "." + c.BaseDomain }

func (p MachinePool) replicas() int { return ptr.Deref(p.Replicas, defaultReplicas) }

func cidrs(networks []Network) []string {
	var all []string
	for _, network := range networks {
		all = append(all, network.CIDR)
	}
	return all
}

func (c *Config) convert(old oldSpellings) {
	n := &c.Networking
	n.NetworkType = cmp.Or(n.NetworkType, old.Networking.Type)
	n.ServiceNetwork = orOne(n.ServiceNetwork, old.Networking.ServiceCIDR)
	if len(n.MachineNetwork) == 0 {
		n.MachineNetwork, n.MachineCIDR = orOne(nil, Network{CIDR: n.MachineCIDR}), ""
	}
	if len(n.ClusterNetwork) == 0 {
		n.ClusterNetwork = old.Networking.ClusterNetworks
	}
	for name, platform := range c.Platform {
		platform.APIVIPs = orOne(platform.APIVIPs, old.Platform[name].APIVIP)
		platform.IngressVIPs = orOne(platform.IngressVIPs, old.Platform[name].IngressVIP)
		c.Platform[name] = platform
	}
}

func (c *Config) applyDefaults() {
	c.APIVersion = "v1"
	c.ControlPlane.Name = mco.Master
	c.ControlPlane.Replicas = new(c.ControlPlane.replicas())
	c.Compute = orOne(c.Compute, MachinePool{Name: mco.Worker})
	for i, pool := range c.Compute {
		c.Compute[i].Name, c.Compute[i].Replicas = cmp.Or(pool.Name, mco.Worker), new(pool.replicas())
	}
	n := &c.Networking
	n.MachineNetwork = orOne(n.MachineNetwork, Network{CIDR: "10.0.0.0/16"})
	n.ClusterNetwork = orOne(n.ClusterNetwork, Network{CIDR: "10.128.0.0/14", HostPrefix: 23})
	n.ServiceNetwork = orOne(n.ServiceNetwork, "172.30.0.0/16")
}

// orOne returns list, or if that is empty a list of the fallback, if that is set.
func orOne[T comparable](list []T, fallback T) []T {
	var unset T
	if len(list) > 0 || fallback == unset {
		return list
	}
	return []T{fallback}
}

// unmodelled returns the fields that are set, and are neither read
// nor known to leave MachineConfigs alone.
func unmodelled(fields map[string]json.RawMessage) []string {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		switch name {
		case "apiVersion", "kind", "metadata", "baseDomain", "controlPlane", "compute", "networking", "platform",
			"pullSecret", "sshKey", "fips", "proxy", "additionalTrustBundle", "additionalTrustBundlePolicy",
			"imageContentSources", "imageDigestSources", "featureSet", "featureGates", "cpuPartitioningMode":
		case "bootstrapInPlace", "capabilities", "credentialsMode", "operatorPublishingStrategy", "publish":
		default:
			if !slices.Contains([]string{`null`, `""`, `"None"`}, string(fields[name])) {
				names = append(names, name)
			}
		}
	}
	// Some installers match these names in any case, and some ignore a wrong one.
	var proxy map[string]json.RawMessage
	_ = json.Unmarshal(fields["proxy"], &proxy) // decoding the Config has checked its type
	for _, name := range slices.Sorted(maps.Keys(proxy)) {
		if !slices.Contains([]string{"httpProxy", "httpsProxy", "noProxy"}, name) {
			names = append(names, "proxy."+name)
		}
	}
	return names
}
