package installer

import (
	"slices"

	"github.com/mcosim/mcosim/internal/release"
)

// IgnoredBy returns the fields that are set but unknown to the release's installer.
func (c *Config) IgnoredBy(p *release.Profile) []string {
	var ignored []string
	for _, field := range c.optionalFields() {
		if field.set && !slices.Contains(p.Installer.Fields, field.name) {
			ignored = append(ignored, string(field.name))
		}
	}
	return ignored
}

func (c *Config) asKnownTo(installer release.Installer) *Config {
	known := *c
	for _, field := range known.optionalFields() {
		if !slices.Contains(installer.Fields, field.name) {
			field.unset()
		}
	}
	return &known
}

type optionalField struct {
	name  release.InstallField
	set   bool
	unset func()
}

func (c *Config) optionalFields() []optionalField {
	return []optionalField{
		{release.InstallProxy, c.Proxy != nil, func() { c.Proxy = nil }},
		{release.InstallTrustBundle, c.AdditionalTrustBundle != "", func() { c.AdditionalTrustBundle = "" }},
		{release.InstallContentSources, len(c.ImageContentSources) > 0, func() { c.ImageContentSources = nil }},
		{release.InstallDigestSources, len(c.ImageDigestSources) > 0, func() { c.ImageDigestSources = nil }},
		{release.InstallFIPS, c.FIPS, func() { c.FIPS = false }},
		{release.InstallFeatureSet, c.FeatureSet != "", func() { c.FeatureSet = "" }},
		{release.InstallFeatureGates, len(c.FeatureGates) > 0, func() { c.FeatureGates = nil }},
		{release.InstallTrustBundlePolicy, c.AdditionalTrustBundlePolicy != "", func() { c.AdditionalTrustBundlePolicy = "" }},
		{release.InstallCPUPartitioning, c.CPUPartitioningMode != "", func() { c.CPUPartitioningMode = "" }},
	}
}
