package check

import (
	"path"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/bootstrap"
	"github.com/mcosim/mcosim/sim/installer"
)

// Install is a user's install as the model takes it. It holds secrets.
type Install struct {
	Config *installer.Config
	// ConfigFile is where Config was found, or "" if it is the sample.
	ConfigFile string
	// Release is the minor release that the files name, if they do, and ReleaseFile where.
	Release, ReleaseFile string
	// Manifests are those that bear on MachineConfigs, whether the user or the
	// installer wrote them. Their files are relative to what was loaded.
	Manifests []installer.Manifest

	// NotModelled may bear on MachineConfigs but was left out, Ignored has no bearing, LeftOut is
	// what the real install passes over, and Assumed stands in for what was missing. Each entry is one line.
	NotModelled, Ignored, LeftOut, Assumed []string

	// files are all that reach the bootstrap host, of any kind, as they were written.
	files []manifest.File
	// places has the name of each file on the bootstrap host.
	places map[string]string
	// refused are the objects with no bearing on MachineConfigs that the API server does not take.
	refused []bootstrap.Stop
	// otherPlatform says that Config has a stand-in for a platform that is not modelled.
	otherPlatform bool
	// configDocument is Config as the user wrote it. It is nil once an installer has accepted it.
	configDocument *manifest.Document
}

// clone returns a copy whose install-config and list of manifests can be changed.
func (install *Install) clone() *Install {
	copied, config := *install, *install.Config
	config.Compute, config.Networking.ServiceNetwork = slices.Clone(config.Compute), slices.Clone(config.Networking.ServiceNetwork)
	copied.Config, copied.Manifests = &config, slices.Clone(install.Manifests)
	return &copied
}

// Placed returns the manifests under the names that they have on the bootstrap host.
func (install *Install) Placed() []installer.Manifest {
	placed := slices.Clone(install.Manifests)
	for i, m := range placed {
		if place := install.places[m.File]; place != "" {
			placed[i].File = place
		}
	}
	return placed
}

// placeFiles says where each file goes. One from outside the installer's folders is copied to openshift/.
func (l *loader) placeFiles() {
	bases := map[string]int{}
	for _, file := range l.files {
		bases[path.Base(file.Name)]++
	}
	l.places = map[string]string{}
	for _, file := range l.files {
		name := path.Base(file.Name)
		if bases[name] > 1 {
			name = strings.ReplaceAll(file.Name, "/", "_")
		}
		if !manifest.HasExtension(name) {
			name = strings.TrimLeft(name, ".") + ".yaml"
		}
		place := "openshift/" + name
		if isInInstallersFolder(file.Name) && manifest.HasExtension(file.Name) {
			place = file.Name
		}
		if l.splitsFiles {
			place = withoutExtension(place) + "-0" + path.Ext(place)
		}
		l.places[file.Name] = place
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

// isInstallersSingleton reports whether the installer writes this object for every install of a new release.
func isInstallersSingleton(object client.Object) bool {
	_, isGate := object.(*configv1.FeatureGate)
	return isGate || installer.FixedFile(object) != "" && mco.KindOf(object).Custom()
}
