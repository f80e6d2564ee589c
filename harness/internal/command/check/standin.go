package check

import (
	"context"
	"fmt"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/installer"
)

// A setting is something that the missing install-config may have.
type setting struct {
	name string
	// usual says that nearly every install has it.
	usual bool
	set   func(*installer.Config)
}

// settings are those that make the installer write other manifests, with one cloud and one platform on premises.
func settings(install *Install) []setting {
	mirrors := []installer.Mirror{{Source: "source.example.com", Mirrors: []string{"mirror.example.com"}}}
	all := []setting{
		{name: "an sshKey", usual: true, set: func(c *installer.Config) { c.SSHKey = install.Config.SSHKey }},
		{name: "fips", set: func(c *installer.Config) { c.FIPS = true }},
		{name: "hyperthreading: Disabled", set: func(c *installer.Config) {
			c.ControlPlane.Hyperthreading, c.Compute[0].Hyperthreading = "Disabled", "Disabled"
		}},
		{name: "no compute replicas", set: func(c *installer.Config) { c.Compute[0].Replicas = new(0) }},
		{name: "a proxy", set: func(c *installer.Config) { c.Proxy = &installer.Proxy{HTTPProxy: "http://proxy.example.com"} }},
		{name: "an additionalTrustBundle", set: func(c *installer.Config) { c.AdditionalTrustBundle = sampleBundle() }},
		{name: "imageContentSources", set: func(c *installer.Config) { c.ImageContentSources = mirrors }},
		{name: "imageDigestSources", set: func(c *installer.Config) { c.ImageDigestSources = mirrors }},
		{name: "featureSet: TechPreviewNoUpgrade", set: func(c *installer.Config) { c.FeatureSet = configv1.TechPreviewNoUpgrade }},
		{name: "cpuPartitioningMode: AllNodes", set: func(c *installer.Config) { c.CPUPartitioningMode = configv1.CPUPartitioningAllNodes }},
		{name: "dual-stack networking", set: func(c *installer.Config) {
			c.Networking.ServiceNetwork = append(c.Networking.ServiceNetwork, "fd02::/112")
		}},
	}
	if infra, _ := find[*configv1.Infrastructure](install.Manifests); infra != nil {
		return all
	}
	for _, platform := range []string{"aws", "baremetal"} {
		if other, err := sampleConfig(platform); err == nil {
			all = append(all, setting{name: "platform " + platform, set: func(c *installer.Config) { c.Platform = other.Platform }})
		}
	}
	return all
}

func sampleConfig(platform string) (*installer.Config, error) {
	return installer.ParseConfig(manifest.File{Name: "the sample install-config", Data: installer.SampleConfig(platform)})
}

// dependsOn plays the install with each setting in the stand-in for its install-config, and describes
// the settings with which it ends otherwise. likely says that a usual setting is among them.
func dependsOn(ctx context.Context, install *Install, p *release.Profile) (lines []string, likely bool) {
	plain, _ := play(ctx, install, p, inMemory) // an install that is refused has an ending too
	for _, s := range settings(install) {
		varied := install.clone()
		varied.Config.SSHKey = ""
		s.set(varied.Config)
		for i, m := range varied.Manifests {
			// The user's object may be meant to join the installer's of the same name, and not to replace it.
			varied.Manifests[i].Beside = m.Beside || installer.FixedFile(m.Object) == ""
		}
		played, _ := play(ctx, varied, p, inMemory)
		if played.ending != plain.ending && ctx.Err() == nil {
			lines = append(lines, fmt.Sprintf("with %s in the install-config, %s", s.name, played.summary()))
			likely = likely || s.usual
		}
	}
	return lines, likely
}
