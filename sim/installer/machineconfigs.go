package installer

import (
	"encoding/json"
	"fmt"
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

// machineConfigs returns the MachineConfigs that the installer writes itself.
// What little Ignition they have is spelt the same in every spec.
func machineConfigs(rules release.Installer, c *Config) []Manifest {
	version := fmt.Sprintf(`"ignition":{"version":%q}`, rules.IgnitionVersion)
	empty := runtime.RawExtension{Raw: fmt.Appendf(nil, `{%s}`, version)}
	key, _ := json.Marshal(c.SSHKey) // a string always encodes
	ssh := runtime.RawExtension{Raw: fmt.Appendf(nil, `{%s,"passwd":{"users":[{"name":"core","sshAuthorizedKeys":[%s]}]}}`, version, key)}

	var manifests []Manifest
	dualStack := len(c.Networking.ServiceNetwork) == 2 && slices.Contains([]string{"openstack", "vsphere"}, c.PlatformName())
	pools := append([]MachinePool{c.ControlPlane}, c.Compute...)
	for _, role := range []string{mco.Master, mco.Worker} {
		if c.SSHKey != "" {
			manifests = append(manifests, machineConfig("99-"+role+"-ssh", role, mcfgv1.MachineConfigSpec{Config: ssh}))
		}
		if c.FIPS {
			manifests = append(manifests, machineConfig("99-"+role+"-fips", role, mcfgv1.MachineConfigSpec{Config: empty, FIPS: true}))
		}
		if slices.ContainsFunc(pools, func(p MachinePool) bool { return p.Name == role && p.Hyperthreading == "Disabled" }) {
			spec := mcfgv1.MachineConfigSpec{Config: empty, KernelArguments: rules.NoHyperthreadingArguments}
			manifests = append(manifests, machineConfig("99-"+role+"-disable-hyperthreading", role, spec))
		}
		if dualStack && len(rules.DualStackArguments) > 0 {
			spec := mcfgv1.MachineConfigSpec{Config: empty, KernelArguments: rules.DualStackArguments}
			manifests = append(manifests, machineConfig("99-dual-stack-"+role, role, spec))
		}
	}
	return manifests
}

func machineConfig(name, role string, spec mcfgv1.MachineConfigSpec) Manifest {
	config := named(name, &mcfgv1.MachineConfig{Spec: *spec.DeepCopy()})
	config.Labels = map[string]string{mco.RoleLabel: role}
	return Manifest{File: "openshift/99_openshift-machineconfig_" + config.Name + ".yaml", Object: config}
}

// partitioningConfigs returns what the node tuning operator adds to manifests/ on the
// bootstrap host of a cluster with CPU partitioning. So both sides get the same.
func partitioningConfigs(rules release.Installer) ([]Manifest, error) {
	var config ignition.Config
	config.Storage.Files = append(config.Storage.Files,
		ignition.NewFile("/etc/kubernetes/openshift-workload-pinning", []byte(`{"management": {"cpuset": ""}}`)),
		ignition.NewFile("/etc/crio/crio.conf.d/01-workload-pinning-default.conf", []byte("[crio.runtime.workloads.management]\n")))
	raw, err := ignition.Marshal(config, rules.IgnitionVersion)
	var manifests []Manifest
	for _, role := range []string{mco.Master, mco.Worker} {
		m := machineConfig("01-"+role+"-cpu-partitioning", role, mcfgv1.MachineConfigSpec{Config: runtime.RawExtension{Raw: raw}})
		m.File = "manifests/01_" + role + "_workload_pinning_machineconfig.yaml"
		manifests = append(manifests, m)
	}
	return manifests, err
}
