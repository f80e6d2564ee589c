package installer

import (
	"encoding/json"
	"fmt"
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/release"
)

// machineConfigs returns the MachineConfigs that the installer writes itself.
// What little Ignition they have is spelt the same in every spec.
func machineConfigs(rules release.Installer, c *Config) []Manifest {
	version := fmt.Sprintf(`"ignition":{"version":%q}`, rules.IgnitionVersion)
	empty := runtime.RawExtension{Raw: fmt.Appendf(nil, `{%s}`, version)}
	key, _ := json.Marshal(c.SSHKey) // a string always encodes
	ssh := runtime.RawExtension{Raw: fmt.Appendf(nil, `{%s,"passwd":{"users":[{"name":"core","sshAuthorizedKeys":[%s]}]}}`, version, key)}

	var manifests []Manifest
	pools := append([]MachinePool{c.ControlPlane}, c.Compute...)
	for _, role := range []string{mco.Master, mco.Worker} {
		if c.SSHKey != "" {
			manifests = append(manifests, machineConfig(role, "ssh", mcfgv1.MachineConfigSpec{Config: ssh}))
		}
		if c.FIPS {
			manifests = append(manifests, machineConfig(role, "fips", mcfgv1.MachineConfigSpec{Config: empty, FIPS: true}))
		}
		if slices.ContainsFunc(pools, func(p MachinePool) bool { return p.Name == role && p.Hyperthreading == "Disabled" }) {
			spec := mcfgv1.MachineConfigSpec{Config: empty, KernelArguments: []string{"nosmt"}}
			manifests = append(manifests, machineConfig(role, "disable-hyperthreading", spec))
		}
	}
	return manifests
}

func machineConfig(role, purpose string, spec mcfgv1.MachineConfigSpec) Manifest {
	config := named("99-"+role+"-"+purpose, &mcfgv1.MachineConfig{Spec: *spec.DeepCopy()})
	config.Labels = map[string]string{mco.RoleLabel: role}
	return Manifest{"openshift/99_openshift-machineconfig_" + config.Name + ".yaml", config}
}
