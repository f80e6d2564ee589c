package installer

import (
	"cmp"
	"fmt"
	"slices"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/mcosim/mcosim/internal/mco"
)

const cloudConfigKey = "config"

func infrastructure(c *Config) *configv1.Infrastructure {
	platform := platformStatus(c)
	masters, workers := c.Replicas()
	if workers == 0 {
		workers = masters
	}
	infra := singleton(&configv1.Infrastructure{
		Spec: configv1.InfrastructureSpec{PlatformSpec: configv1.PlatformSpec{Type: platform.Type}},
		Status: configv1.InfrastructureStatus{
			InfrastructureName:     infrastructureName(c),
			Platform:               platform.Type,
			PlatformStatus:         platform,
			EtcdDiscoveryDomain:    c.domain(),
			APIServerURL:           "https://api." + c.domain() + ":6443",
			APIServerInternalURL:   "https://api-int." + c.domain() + ":6443",
			ControlPlaneTopology:   topology(masters),
			InfrastructureTopology: topology(workers),
			CPUPartitioning:        c.CPUPartitioningMode,
		},
	})
	if name := c.Platform["external"].PlatformName; name != "" {
		infra.Spec.PlatformSpec.External = &configv1.ExternalPlatformSpec{PlatformName: name}
	}
	if cloudConfig(c) != nil {
		infra.Spec.CloudConfig = configv1.ConfigMapFileReference{Name: mco.CloudConfig.Key().Name, Key: cloudConfigKey}
	}
	return infra
}

// infrastructureName ends in five letters that a real installer draws at random.
func infrastructureName(c *Config) string { return c.Metadata.Name + "-x7k2p" }

func topology(machines int) configv1.TopologyMode {
	if machines == 1 {
		return configv1.SingleReplicaTopologyMode
	}
	return configv1.HighlyAvailableTopologyMode
}

func platformStatus(c *Config) *configv1.PlatformStatus {
	settings := c.Platform[c.PlatformName()]
	switch c.PlatformName() {
	case "aws":
		return &configv1.PlatformStatus{Type: configv1.AWSPlatformType, AWS: &configv1.AWSPlatformStatus{Region: settings.Region}}
	case "azure":
		azure := &configv1.AzurePlatformStatus{
			ResourceGroupName: infrastructureName(c) + "-rg",
			CloudName:         cmp.Or(settings.CloudName, configv1.AzurePublicCloud),
			ARMEndpoint:       settings.ARMEndpoint,
		}
		return &configv1.PlatformStatus{Type: configv1.AzurePlatformType, Azure: azure}
	case "gcp":
		gcp := &configv1.GCPPlatformStatus{ProjectID: c.Metadata.Name, Region: settings.Region}
		return &configv1.PlatformStatus{Type: configv1.GCPPlatformType, GCP: gcp}
	case "ibmcloud":
		ibm := &configv1.IBMCloudPlatformStatus{Location: settings.Region, ProviderType: configv1.IBMCloudProviderTypeVPC}
		return &configv1.PlatformStatus{Type: configv1.IBMCloudPlatformType, IBMCloud: ibm}
	case "powervs":
		return &configv1.PlatformStatus{Type: configv1.PowerVSPlatformType, PowerVS: &configv1.PowerVSPlatformStatus{Region: settings.Region}}
	case "external":
		external := &configv1.ExternalPlatformStatus{}
		external.CloudControllerManager.State = cmp.Or(settings.CloudControllerManager, configv1.CloudControllerManagerNone)
		return &configv1.PlatformStatus{Type: configv1.ExternalPlatformType, External: external}
	case "baremetal", "nutanix", "openstack", "vsphere":
		return onPremiseStatus(c.PlatformName(), settings)
	}
	return &configv1.PlatformStatus{Type: configv1.NonePlatformType}
}

// onPremiseStatus states each virtual address twice, since older templates read
// the single field and newer ones the list.
func onPremiseStatus(name string, settings Platform) *configv1.PlatformStatus {
	api, ingress := slices.Clone(settings.APIVIPs), slices.Clone(settings.IngressVIPs)
	balancer := configv1.LoadBalancerTypeOpenShiftManagedDefault
	if settings.LoadBalancer != nil {
		balancer = settings.LoadBalancer.Type
	}
	switch {
	case name == "baremetal":
		return &configv1.PlatformStatus{Type: configv1.BareMetalPlatformType, BareMetal: &configv1.BareMetalPlatformStatus{
			APIServerInternalIP: first(api), APIServerInternalIPs: api, IngressIP: first(ingress), IngressIPs: ingress,
			LoadBalancer: &configv1.BareMetalPlatformLoadBalancer{Type: balancer},
		}}
	case name == "nutanix":
		return &configv1.PlatformStatus{Type: configv1.NutanixPlatformType, Nutanix: &configv1.NutanixPlatformStatus{
			APIServerInternalIP: first(api), APIServerInternalIPs: api, IngressIP: first(ingress), IngressIPs: ingress,
			LoadBalancer: &configv1.NutanixPlatformLoadBalancer{Type: balancer},
		}}
	case name == "openstack":
		return &configv1.PlatformStatus{Type: configv1.OpenStackPlatformType, OpenStack: &configv1.OpenStackPlatformStatus{
			APIServerInternalIP: first(api), APIServerInternalIPs: api, IngressIP: first(ingress), IngressIPs: ingress,
			LoadBalancer: &configv1.OpenStackPlatformLoadBalancer{Type: balancer},
		}}
	case len(api) == 0:
		// On vSphere that the user provisions there are none, and no block for them.
		return &configv1.PlatformStatus{Type: configv1.VSpherePlatformType}
	}
	return &configv1.PlatformStatus{Type: configv1.VSpherePlatformType, VSphere: &configv1.VSpherePlatformStatus{
		APIServerInternalIP: first(api), APIServerInternalIPs: api, IngressIP: first(ingress), IngressIPs: ingress,
		LoadBalancer: &configv1.VSpherePlatformLoadBalancer{Type: balancer},
	}}
}

func first(addresses []string) string {
	if len(addresses) == 0 {
		return ""
	}
	return addresses[0]
}

// cloudConfig returns the cloud provider's settings, on platforms that have any.
func cloudConfig(c *Config) []Manifest {
	data := map[string]string{}
	switch name := infrastructureName(c); c.PlatformName() {
	case "azure":
		data[cloudConfigKey] = fmt.Sprintf("{\n  \"resourceGroup\": %q,\n  \"location\": %q\n}\n", name+"-rg", c.Platform["azure"].Region)
	case "gcp":
		data[cloudConfigKey] = fmt.Sprintf("[global]\nproject-id = %s\nnode-instance-prefix = %s\n", c.Metadata.Name, name)
	case "ibmcloud", "powervs":
		data[cloudConfigKey] = fmt.Sprintf("[provider]\nclusterID = %s\nregion = %s\n", name, c.Platform[c.PlatformName()].Region)
	case "nutanix":
		data[cloudConfigKey] = "{\n  \"prismCentral\": {\"address\": \"prism.example.com\", \"port\": 9440}\n}\n"
	case "openstack":
		data[cloudConfigKey] = "[Global]\nsecret-name = openstack-credentials\nsecret-namespace = kube-system\n"
		data[mco.CloudCAKey] = certificates("openstack-ca")
	case "vsphere":
		data[cloudConfigKey] = fmt.Sprintf("[Global]\nsecret-name = vsphere-creds\n\n[Workspace]\nfolder = /dc/vm/%s\n", name)
	default:
		return nil
	}
	return []Manifest{{File: mco.CloudConfigFile, Object: mco.CloudConfig.With(data)}}
}
