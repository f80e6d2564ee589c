package check

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/installer"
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
			input.File = install.Manifests[at].File
		} else if input.File != "" {
			input.File = install.ConfigFile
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

// blameTwin explains causes by a MachineConfig that has the name of another, whether the user's
// or a generated one. Bootstrap merges both, and the cluster holds only one.
func (install *Install) blameTwin(causes []result.Cause, cluster mco.Objects) {
	seen := map[string]bool{}
	for _, m := range install.Manifests {
		config, ok := m.Object.(*mcfgv1.MachineConfig)
		if !ok || config.Labels[mco.RoleLabel] != mco.Master {
			continue
		}
		for i, cause := range causes {
			overwritten := isOverwritten(m, cluster) && (cause.Input == nil || cause.MachineConfig == config.Name)
			if overwritten || seen[config.Name] && cause.Input == nil {
				causes[i].MachineConfig = config.Name
				causes[i].Input = &result.Input{Kind: "MachineConfig", Name: config.Name, Field: "metadata.name"}
			}
		}
		seen[config.Name] = true
	}
}

var hashes = regexp.MustCompile(`[0-9a-f]{32}`)

// culprits returns what is left of an install after taking away every file without which it fails in the
// same way. That needs no file name in the failure, and a node's or a real build's has none.
// It returns nil if the install does not fail in the model.
func culprits(ctx context.Context, install *Install, p *release.Profile) *Install {
	failure := func(install *Install) string {
		played, _ := play(ctx, install, p, inMemory) // its reason has the error
		return hashes.ReplaceAllString(played.reason, "")
	}
	want := failure(install)
	if want == "" {
		return nil
	}
	for size := len(install.files); size > 0; size /= 2 {
		for files := range slices.Chunk(install.files, size) {
			if smaller := install.without(files); ctx.Err() == nil && failure(smaller) == want {
				install = smaller
			}
		}
	}
	return install
}

func (install *Install) without(files []manifest.File) *Install {
	gone := func(name string) bool {
		return slices.ContainsFunc(files, func(f manifest.File) bool { return f.Name == name })
	}
	rest := install.clone()
	rest.files = slices.DeleteFunc(slices.Clone(rest.files), func(f manifest.File) bool { return gone(f.Name) })
	rest.Manifests = slices.DeleteFunc(rest.Manifests, func(m installer.Manifest) bool { return gone(m.File) })
	return rest
}

// fileNames returns the names of the files, or that of the install-config if there are none.
func (install *Install) fileNames() []string {
	var names []string
	for _, file := range install.files {
		names = append(names, file.Name)
	}
	if len(names) == 0 {
		return []string{cmp.Or(install.ConfigFile, "the sample install-config")}
	}
	return names
}

// has reports whether any manifest is of one of the kinds.
func (install *Install) has(kinds ...string) bool {
	return slices.ContainsFunc(install.Manifests, func(m installer.Manifest) bool { return slices.Contains(kinds, mco.KindOf(m.Object).Name()) })
}
