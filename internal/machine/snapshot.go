package machine

import (
	"io/fs"
	"strings"

	"github.com/mcosim/mcosim/internal/ostree"
	"github.com/mcosim/mcosim/internal/release"
)

// Files that both a host and its daemon know.
const (
	TuningPath  = "/etc/pivot/kernel-args"
	SSHKeysPath = "/home/core/.ssh/authorized_keys"
	// SSHKeysFragmentPath is where RHCOS 9 keeps the keys instead.
	SSHKeysFragmentPath = "/home/core/.ssh/authorized_keys.d/ignition"
)

// SSHKeysPathOn returns where an OS keeps the core user's keys.
func SSHKeysPathOn(os release.OS) string {
	if os.SSHKeyFragments {
		return SSHKeysFragmentPath
	}
	return SSHKeysPath
}

// File is a file on a machine's disk.
type File struct {
	Contents []byte `json:"contents"`
	// Mode is the Unix mode as a config gives it, such as 0o4755. A link has
	// fs.ModeSymlink instead, and its target as its contents.
	Mode  fs.FileMode `json:"mode"`
	Owner Owner       `json:"owner,omitzero"`
}

// Text returns a file with the usual mode.
func Text(contents []byte) File { return File{Contents: contents, Mode: 0o644} }

// Snapshot is a machine's state at one moment.
type Snapshot struct {
	BootID string `json:"bootID"`
	// OSImage, Cmdline and Packages belong to the booted deployment.
	OSImage  string          `json:"osImage"`
	Cmdline  []string        `json:"cmdline"`
	Packages ostree.Packages `json:"packages,omitzero"`
	// BaseCmdline is the boot image's own arguments.
	BaseCmdline []string `json:"baseCmdline"`
	// Files maps absolute paths to files.
	Files map[string]File `json:"files"`
	// Delivered lists the files that come from the ControllerConfig, not from a MachineConfig.
	Delivered []string `json:"delivered,omitempty"`
	// Synced is the resource version of the ControllerConfig that the model's daemon last delivered from, in this boot.
	Synced string `json:"synced,omitempty"`
	// Services is by the name of the unit.
	Services map[string]Service `json:"services,omitempty"`
}

// Units that both a host and its daemon know.
const (
	CrioUnit    = "crio.service"
	CATrustUnit = "coreos-update-ca-trust.service"
)

// Service is what has been done to a service in a machine's life. A boot counts as no restart.
type Service struct {
	Reloads  int  `json:"reloads,omitempty"`
	Restarts int  `json:"restarts,omitempty"`
	Stopped  bool `json:"stopped,omitempty"`
	// Unread lists the service's files that have changed since it last read them.
	Unread []string `json:"unread,omitempty"`
}

// linkedFolders are the folders that RHCOS reaches by two paths.
var linkedFolders = [][2]string{{"/home/", "/var/home/"}, {"/opt/", "/var/opt/"}, {"/root/", "/var/roothome/"}, {"/usr/local/", "/var/usrlocal/"}}

// File returns the file at a path, by whichever of its paths it was written.
func (s Snapshot) File(path string) (File, bool) {
	if file, ok := s.Files[path]; ok {
		return file, true
	}
	for _, pair := range linkedFolders {
		for i, folder := range pair {
			if rest, inside := strings.CutPrefix(path, folder); inside {
				file, ok := s.Files[pair[1-i]+rest]
				return file, ok
			}
		}
	}
	return File{}, false
}
