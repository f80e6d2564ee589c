package check

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/installer"
)

const fallbackPlatform = "none"

// complete finds or makes up the install-config, and notes whatever about the
// install as a whole the model cannot vouch for.
func (l *loader) complete() error {
	if err := l.findStoredConfig(); err != nil {
		return err
	}
	if l.Config == nil {
		if err := l.assumeConfig(); err != nil {
			return err
		}
	}
	if name := l.Config.PlatformName(); !slices.Contains(mco.Platforms(), name) {
		l.notModelled("platform "+name, "checked as platform "+fallbackPlatform)
		l.Config.Platform = map[string]installer.Platform{fallbackPlatform: {}}
	}
	for _, field := range l.Config.Unmodelled {
		l.notModelled(fmt.Sprintf("%s (%s)", field, l.ConfigFile), "the model does not read this install-config field")
	}
	if secret := l.Config.PullSecret; secret != "" && !json.Valid([]byte(secret)) {
		l.Config.PullSecret = ""
		l.Assumed = append(l.Assumed, "the pullSecret in "+l.ConfigFile+" is not JSON, so a sample stands in")
	}
	l.noteMisplaced()
	return nil
}

func (l *loader) findStoredConfig() error {
	for _, m := range l.Manifests {
		if data, ok := installer.StoredConfig(m.Object); ok {
			// It is checked even if it is not needed here, since the network operator reads it.
			config, err := installer.ParseConfig(manifest.File{Name: m.File + ": install-config", Data: data})
			if l.Config == nil {
				l.Config, l.ConfigFile = config, m.File
			}
			return err
		}
	}
	return nil
}

func (l *loader) assumeConfig() (err error) {
	platform := fallbackPlatform
	if infra, _ := find[*configv1.Infrastructure](l.Manifests); infra != nil && infra.Status.PlatformStatus != nil && infra.Status.PlatformStatus.Type != "" {
		platform = strings.ToLower(string(infra.Status.PlatformStatus.Type))
	}
	l.Assumed = append(l.Assumed, "no install-config was found, so a plain one for platform "+platform+" stands in")
	// The sample's networks would make the installer's noProxy look wrong.
	if proxy, i := find[*configv1.Proxy](l.Manifests); proxy != nil && proxy.Status.NoProxy != "" {
		l.notModelled(describeManifest(l.Manifests[i]), "its noProxy cannot be recomputed without the install-config")
		l.Manifests = slices.Delete(l.Manifests, i, i+1)
	}
	l.Config, err = installer.ParseConfig(manifest.File{Name: "the sample install-config", Data: installer.SampleConfig(platform)})
	return err
}

// noteMisplaced finds objects that the model takes in place of the installer's
// own, whereas a real install would have both.
func (l *loader) noteMisplaced() {
	for _, m := range l.Manifests {
		fixed := installer.FixedFile(m.Object)
		inPlace := func(other installer.Manifest) bool { return path.Base(other.File) == path.Base(fixed) }
		if fixed != "" && mco.KindOf(m.Object).Custom() && !slices.ContainsFunc(l.Manifests, inPlace) {
			l.notModelled(describeManifest(m), "checked as if it were "+fixed+", the only file in which bootstrap looks for it")
		}
	}
}

// find returns the manifest of type T that is named "cluster" and its index, or nil.
func find[T client.Object](manifests []installer.Manifest) (none T, index int) {
	for i, m := range manifests {
		if object, ok := m.Object.(T); ok && object.GetName() == mco.Singleton {
			return object, i
		}
	}
	return none, -1
}
