package release

import (
	"embed"
	"encoding/json"
	"sync"
)

// BootImage is the disk image that a machine first boots from.
type BootImage struct {
	// OSImage names the OS on the image. By default it is "boot-image-" and the image's
	// name, which no release uses, so that first boot has an OS to apply.
	OSImage string `json:"osImage"`
	// OS is what the image's own rpm-ostree can do.
	OS OS `json:"os"`
	// KernelArgs is the command line that the image boots with.
	KernelArgs []string `json:"kernelArgs"`
	// Files maps the paths that the image ships to their contents.
	Files map[string]string `json:"files"`
	// Ignition is the image's Ignition.
	Ignition ImageIgnition `json:"ignition"`
	// EncapsulatedVersions are the Ignition versions that the image's own firstboot-complete-machineconfig
	// can read in the encapsulated config. If there are none, the image lacks that command.
	EncapsulatedVersions []string `json:"encapsulatedVersions"`
}

// ImageIgnition is the Ignition program of a boot image.
type ImageIgnition struct {
	// Versions are the config versions that it accepts, oldest first. It asks the server for the last.
	Versions []string `json:"versions"`
	// DefaultMode is the mode of a file that sets none.
	DefaultMode int `json:"defaultMode"`
	// Overwrites replaces an existing file unless the config forbids it. Otherwise the config must allow it.
	Overwrites bool `json:"overwrites"`
}

// OS is what an operating system's rpm-ostree and ostree can do.
type OS struct {
	// Kubelet is the version that its Node reports. A boot image needs none, since first boot replaces it.
	Kubelet string `json:"kubelet,omitempty"`
	// DeletesAndAppends accepts --delete and --append in one call.
	DeletesAndAppends bool `json:"deletesAndAppends"`
	// AppendsLast puts a new kernel argument at the end, not beside the others of its key.
	AppendsLast bool `json:"appendsLast"`
	// DeletesBareKey can delete an argument without a value when its key occurs more than once.
	DeletesBareKey bool `json:"deletesBareKey"`
	// DeletesIfPresent knows --delete-if-present.
	DeletesIfPresent bool `json:"deletesIfPresent"`
	// UnderstandsQuotes splits its input at unquoted spaces, and can delete a quoted value that holds one.
	// It crashes on an unclosed quote. Otherwise the stored arguments are split at every space.
	UnderstandsQuotes bool `json:"understandsQuotes"`
	// BootsContainers can take its next OS straight from a container image.
	BootsContainers bool `json:"bootsContainers"`
	// SSHKeyFragments keeps the core user's keys in .ssh/authorized_keys.d/ignition, not in .ssh/authorized_keys.
	SSHKeyFragments bool `json:"sshKeyFragments"`
}

//go:embed bootimages/*.yaml
var bootImageFiles embed.FS

var bootImages = sync.OnceValue(func() *history { return mustReadHistory(bootImageFiles, "bootimages", "boot image") })

// BootImageNames returns the boot images, oldest first. Each release has one of its own name.
func BootImageNames() []string { return bootImages().names() }

// LoadBootImage returns the named boot image with each override, a JSON merge patch, applied.
func LoadBootImage(name string, overrides ...json.RawMessage) (*BootImage, error) {
	image := &BootImage{}
	if err := bootImages().decode(name, overrides, image); err != nil {
		return nil, err
	}
	if image.OSImage == "" {
		image.OSImage = "boot-image-" + name
	}
	return image, nil
}
