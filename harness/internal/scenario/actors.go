package scenario

import (
	"slices"
	"strconv"
)

// BuiltInControllers returns the names of the controllers that some release has.
func BuiltInControllers() []string {
	return []string{
		"network", "operator", "config",
		"template", "registries", "container-runtime", "feature-gate", "node-config", "kubelet-config",
		"render", "rollout", "drain-controller",
	}
}

func (c Case) controllers() []string {
	names := BuiltInControllers()
	for _, producer := range c.Extras.Producers {
		if !slices.Contains(names, producer.Name) {
			names = append(names, producer.Name)
		}
	}
	return names
}

// MachineNames returns the names of the machines that a pool is installed with.
func MachineNames(pool string, replicas int) []string {
	names := make([]string, replicas)
	for i := range names {
		names[i] = pool + "-" + strconv.Itoa(i)
	}
	return names
}
