package check

import (
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/mask"
	"github.com/mcosim/mcosim/internal/mco"
)

// locate points each cause at a file that the user has, rather than at one that
// the model's installer wrote.
func (install *Install) locate(causes []result.Cause) []result.Cause {
	located := slices.Clone(causes)
	for i, cause := range causes {
		if cause.Input == nil {
			continue
		}
		input := *cause.Input
		if at := install.index(input); at >= 0 {
			input.File = mask.Text(install.Manifests[at].File)
		} else if input.File != "" {
			input.File = mask.Text(install.ConfigFile)
		}
		located[i].Input = &input
	}
	return located
}

// index returns the index of the manifest that input names, or -1. Of two with one
// name it picks the later, which is the one that the cluster refuses.
func (install *Install) index(input result.Input) int {
	for i, m := range slices.Backward(install.Manifests) {
		if mco.KindOf(m.Object).GVK.Kind == input.Kind && m.Object.GetName() == input.Name {
			return i
		}
	}
	return -1
}

// blameTwin explains causes that have no input by a second MachineConfig with
// the name of another: bootstrap merges both, and the cluster refuses the second.
func (install *Install) blameTwin(causes []result.Cause) {
	seen := map[string]bool{}
	for _, m := range install.Manifests {
		config, ok := m.Object.(*mcfgv1.MachineConfig)
		if !ok || config.Labels[mco.RoleLabel] != mco.Master {
			continue
		}
		for i := range causes {
			if seen[config.Name] && causes[i].Input == nil {
				causes[i].MachineConfig = config.Name
				causes[i].Input = &result.Input{Kind: "MachineConfig", Name: config.Name, Field: "metadata.name"}
			}
		}
		seen[config.Name] = true
	}
}
