package suite

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/prose"
	"github.com/mcosim/mcosim/internal/release"
)

// AllPlatforms selects every platform.
const AllPlatforms = "all"

// Selection picks cases from scenarios. An empty field selects every variant,
// each on its own platform and with its own release.
type Selection struct {
	Variant, Platform string
	// Release replaces each case's base release and keeps its overrides.
	Release string
}

// Cases returns the selected cases, in the order of the scenarios and their files.
func (sel Selection) Cases(scenarios []*scenario.Scenario) ([]scenario.Case, error) {
	platforms, err := sel.platforms()
	if err != nil {
		return nil, err
	}
	if sel.Release != "" && !slices.Contains(release.Names(), sel.Release) {
		return nil, prose.Unknown("release", sel.Release, release.Names())
	}
	var cases []scenario.Case
	var variants []string
	for _, s := range scenarios {
		for _, variant := range s.VariantNames() {
			if !slices.Contains(variants, variant) {
				variants = append(variants, variant)
			}
			if sel.Variant != "" && sel.Variant != variant {
				continue
			}
			for _, platform := range platforms {
				c := s.Case(variant, platform)
				if sel.Release != "" {
					c.Release = sel.Release
				}
				cases = append(cases, c)
			}
		}
	}
	if len(cases) == 0 {
		return nil, prose.Unknown("variant", sel.Variant, variants)
	}
	return cases, nil
}

func (sel Selection) platforms() ([]string, error) {
	switch {
	case sel.Platform == AllPlatforms:
		return mco.Platforms(), nil
	case sel.Platform == "" || slices.Contains(mco.Platforms(), sel.Platform):
		return []string{sel.Platform}, nil
	}
	return nil, prose.Unknown("platform", sel.Platform, append(mco.Platforms(), AllPlatforms))
}

// Digest stands for all that the shards of one run or gate have in common, the build included.
func (o *Options) Digest(cases []scenario.Case, skipped []result.Skipped) string {
	digest, build := sha256.New(), o.Components.Describe()
	fmt.Fprintln(digest, o.Seed, build.Real, build.Release, build.Cluster)
	for _, c := range cases {
		fmt.Fprintln(digest, c.ID, c.Release, scenario.WithoutPositions(c.Source))
	}
	for _, s := range skipped {
		fmt.Fprintln(digest, "skipped", s.ID)
	}
	return fmt.Sprintf("%.8x", digest.Sum(nil))
}
