package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/installer"
	"github.com/mcosim/mcosim/sim/render"
)

// Case is one variant of a scenario on one platform, with nothing left to inherit.
type Case struct {
	result.ID
	Position
	Source *Scenario
	Role   Role

	Release, Since, Until string
	// Values and Config are merge patches, the scenario's before the variant's.
	Values, Config []Raw
	Platforms      []string
	Requires       string
	Smallest       *Size
	BootImage      BootImage
	Extras         render.Extras
	// Install is whole but for its Config.
	Install Install
	// Shrunk says that the cluster is the Smallest, whatever Config has.
	Shrunk bool
	Steps  []Step
	Expect []Expectation
	// Signature is what the variant that shows the bug expects.
	Signature []Expectation
}

// VariantNames returns the names of the variants in the order of the file.
func (s *Scenario) VariantNames() []string {
	return slices.SortedFunc(maps.Keys(s.Variants), func(a, b string) int {
		return cmp.Or(cmp.Compare(s.Variants[a].Line, s.Variants[b].Line), cmp.Compare(a, b))
	})
}

// Case resolves a variant. An empty platform stands for the variant's own.
func (s *Scenario) Case(variant, platform string) Case {
	v := s.Variants[variant]
	c := Case{
		ID:        result.ID{Scenario: s.Name, Variant: variant},
		Position:  v.Position,
		Source:    s,
		Role:      s.roleOf(variant),
		Release:   cmp.Or(v.Release, s.Release),
		Since:     cmp.Or(v.Since, s.Since),
		Until:     cmp.Or(v.Until, s.Until),
		Values:    []Raw{Raw(s.Values), Raw(v.Values)},
		Config:    []Raw{s.Install.Config, v.Install.Config},
		Platforms: given(v.Platforms, s.Platforms),
		Requires:  cmp.Or(v.Requires, s.Requires),
		Smallest:  cmp.Or(v.Smallest, s.Smallest),
		BootImage: *cmp.Or(v.BootImage, s.BootImage, &BootImage{}),
		Extras:    render.Extras{Templates: given(v.Templates, s.Templates), Producers: given(v.Producers, s.Producers)},
		Install: Install{
			Manifests:      given(v.Install.Manifests, s.Install.Manifests),
			Files:          s.Install.Files,
			Bootstrap:      cmp.Or(v.Install.Bootstrap, s.Install.Bootstrap),
			Cluster:        cmp.Or(v.Install.Cluster, s.Install.Cluster),
			EarlyWorkers:   cmp.Or(v.Install.EarlyWorkers, s.Install.EarlyWorkers),
			RegistrySigner: cmp.Or(v.Install.RegistrySigner, s.Install.RegistrySigner),
			Steps:          given(v.Install.Steps, s.Install.Steps),
		},
		Steps:     slices.Concat(given(v.Steps, s.Steps), v.Then),
		Expect:    v.Expect,
		Signature: s.Variants[BugVariant].Expect,
	}
	if v.Install.Files != nil {
		c.Install.Files = v.Install.Files
	}
	if len(c.Platforms) == 0 {
		c.Platforms = mco.Platforms()
	}
	c.Platform = cmp.Or(platform, v.Platform)
	if c.Platform == "" && slices.Contains(c.Platforms, s.Platform) {
		c.Platform = s.Platform
	}
	c.Platform = cmp.Or(c.Platform, c.Platforms[0])
	return c
}

// given returns the variant's value if it has one; an empty list counts.
func given[T any](variant, scenario []T) []T {
	if variant != nil {
		return variant
	}
	return scenario
}

// AllSteps returns the steps of the install, and then those of day 2.
func (c Case) AllSteps() []Step { return slices.Concat(c.Install.Steps, c.Steps) }

// Checks returns the expectations of the steps, and those of the end.
func (c Case) Checks() (all []Expectation) {
	for _, step := range c.AllSteps() {
		all = append(all, step.Expect...)
	}
	return append(all, c.Expect...)
}

// TellsProgramsApart reports whether the case refuses or counts the requests of a program.
func (c Case) TellsProgramsApart() bool {
	return slices.ContainsFunc(c.AllSteps(), func(step Step) bool { return step.Refuse != nil }) ||
		slices.ContainsFunc(c.Checks(), func(e Expectation) bool { return e.Innermost().Requests != nil })
}

// Profile returns the release profile with the case's overrides.
func (c Case) Profile() (*release.Profile, error) { return release.Load(c.Release, c.Values...) }

// InstallConfig returns the sample install-config with the case's changes.
func (c Case) InstallConfig() (*installer.Config, error) {
	document := installer.SampleConfig(c.Platform)
	patches := c.Config
	if c.Shrunk {
		const size = `{"controlPlane": {"replicas": %d}, "compute": [{"name": "worker", "replicas": %d}]}`
		patches = append(slices.Clip(patches), fmt.Appendf(nil, size, c.Smallest.Masters, c.Smallest.Workers))
	}
	for _, patch := range patches {
		if len(patch) == 0 {
			continue
		}
		var err error
		if document, err = jsonpatch.MergePatch(document, patch); err != nil {
			return nil, err
		}
	}
	return installer.ParseConfig(manifest.File{Name: "install.config", Data: document})
}

// Load returns the image's profile. installed is the release of the install.
func (b BootImage) Load(installed string) (*release.BootImage, error) {
	return release.LoadBootImage(cmp.Or(b.Release, installed), Raw(b.Values))
}
