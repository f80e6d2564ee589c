// Package release describes what each OpenShift release and boot image does, as
// data. The rest of the model reads these values and never compares versions.
//
// A profile is its release branch's tip. A value names behaviour that some real
// build had, never a bug or an outcome.
package release

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
)

// Profile is the behaviour of one release.
type Profile struct {
	// Name is the minor version, such as "4.6".
	Name string `json:"-"`

	// Payload identifies the build.
	Payload Payload `json:"payload"`
	// Installer is what openshift-install writes.
	Installer Installer `json:"installer"`
	// Network is what the network operator does.
	Network Network `json:"network"`
	// Inputs is how each side arrives at its ControllerConfig.
	Inputs Inputs `json:"inputs"`
	// Render is how templates, producers and the merge behave, on both sides.
	Render Render `json:"render"`
	// Server is what the config servers hand out.
	Server Server `json:"server"`
	// Operator is how the in-cluster controllers behave.
	Operator Operator `json:"operator"`
	// Node is how first boot, the daemon and the release's OS behave.
	Node Node `json:"node"`
}

// Payload identifies a build of a release. Unset values follow from Version.
type Payload struct {
	// Version is the release version, by default the minor version plus ".0".
	Version string `json:"version"`
	// OperatorVersion is stamped on the ControllerConfig.
	OperatorVersion string `json:"operatorVersion"`
	// ControllerVersion is the commit stamped on generated MachineConfigs.
	ControllerVersion string `json:"controllerVersion"`
	// ReleaseImage is the payload's own image. It and the next two are made up unless they are set.
	ReleaseImage string `json:"releaseImage"`
	// OSImage is the operating system's image.
	OSImage string `json:"osImage"`
	// ExtensionsImage is the image of the operating system's extensions.
	ExtensionsImage string `json:"extensionsImage"`
	// Images replaces made-up images, by their names in the payload, such as `pod`.
	Images map[string]string `json:"images,omitempty"`
}

//go:embed profiles/*.yaml
var profileFiles embed.FS

var profiles = sync.OnceValue(func() *history { return mustReadHistory(profileFiles, "profiles", "release") })

// Before reports whether release a is older than release b. It is false if either is empty.
func Before(a, b string) bool {
	return a != "" && b != "" && slices.Index(Names(), a) < slices.Index(Names(), b)
}

// Names returns the releases that have a profile, oldest first.
func Names() []string { return profiles().names() }

// Load returns the named profile with each override, a JSON merge patch, applied.
func Load(name string, overrides ...json.RawMessage) (*Profile, error) {
	profile := &Profile{Name: name}
	if err := profiles().decode(name, overrides, profile); err != nil {
		return nil, err
	}
	profile.Payload.fillDefaults(name)
	return profile, nil
}

func (p *Payload) fillDefaults(release string) {
	p.Version = cmp.Or(p.Version, release+".0")
	p.OperatorVersion = cmp.Or(p.OperatorVersion, "v"+p.Version)
	p.ControllerVersion = cmp.Or(p.ControllerVersion, fmt.Sprintf("%.20x", sha256.Sum256([]byte(p.Version))))
}
