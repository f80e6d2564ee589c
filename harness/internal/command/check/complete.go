package check

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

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
		l.otherPlatform = true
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
	l.assumeCloudConfig()
	l.markBeside()
	l.noteButane()
	l.findRelease()
	l.checkBundles()
	l.placeFiles()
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
		l.files = slices.DeleteFunc(l.files, func(f manifest.File) bool { return f.Name == l.Manifests[i].File })
		l.Manifests = slices.Delete(l.Manifests, i, i+1)
	}
	l.Config, err = sampleConfig(platform)
	return err
}

// assumeCloudConfig completes a folder that has nothing of a cloud config, where the operator cannot do without one.
func (l *loader) assumeCloudConfig() {
	const name = "cloud-provider-config"
	infra, i := find[*configv1.Infrastructure](l.Manifests)
	if infra == nil || infra.Spec.CloudConfig.Name != "" || !slices.Contains([]string{"azure", "gcp", "openstack", "vsphere"}, l.Config.PlatformName()) {
		return
	}
	if slices.ContainsFunc(l.Manifests, func(m installer.Manifest) bool { return m.Object.GetName() == name }) {
		l.notModelled(describeManifest(l.Manifests[i]), "it names no spec.cloudConfig, which the operator needs on this platform")
		return
	}
	infra.Spec.CloudConfig = configv1.ConfigMapFileReference{Name: name, Key: "config"}
	l.Assumed = append(l.Assumed, l.Manifests[i].File+" names no cloud config, so the one that the installer writes stands in")
}

// markBeside sets Beside on each manifest. Before the installer has run, every manifest joins those
// that it will write. Afterwards its own are among them, perhaps under file names that the model's
// installer does not use, so each replaces the generated object of the same name.
func (l *loader) markBeside() {
	installerHasYetToRun := l.configDocument != nil && !l.isGenerated()
	for i, m := range l.Manifests {
		l.Manifests[i].Beside = installerHasYetToRun || isInstallersSingleton(m.Object)
	}
}

func (l *loader) isGenerated() bool {
	return slices.ContainsFunc(l.Manifests, func(m installer.Manifest) bool {
		_, stored := installer.StoredConfig(m.Object)
		return stored
	})
}

// noteButane lets a Butane file pass only if the MachineConfig that it makes is among the manifests.
func (l *loader) noteButane() {
	for _, file := range slices.Sorted(maps.Keys(l.butane)) {
		isOutput := func(m installer.Manifest) bool {
			_, isConfig := m.Object.(*mcfgv1.MachineConfig)
			return isConfig && m.Object.GetName() == l.butane[file]
		}
		if i := slices.IndexFunc(l.Manifests, isOutput); i >= 0 {
			l.ignore(file, "the Butane source of "+l.Manifests[i].File)
		} else {
			l.notModelled(file, "a Butane file is not converted; put the output of `butane` into openshift/, or the install goes without it")
		}
	}
}

// findRelease reads the release from the ClusterVersion, whose channel the installer sets.
func (l *loader) findRelease() {
	for _, m := range l.Manifests {
		if version, ok := m.Object.(*configv1.ClusterVersion); ok {
			channel := version.Spec.Channel
			name := cmp.Or(mco.MinorRelease(version.Status.Desired.Version), mco.MinorRelease(channel[strings.LastIndex(channel, "-")+1:]))
			if name != "" {
				l.Release, l.ReleaseFile = name, m.File
			}
		}
	}
}
