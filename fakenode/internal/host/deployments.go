package host

import (
	"errors"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/mcosim/mcosim/internal/ostree"
	"github.com/mcosim/mcosim/internal/release"
)

// errTerminated is how any command ends that is started during a shutdown.
var errTerminated = errors.New("signal: terminated")

// Booted returns the running deployment.
func (h *Host) Booted() ostree.Deployment { return h.state.Booted }

// Staged returns the staged deployment, or nil.
func (h *Host) Staged() *ostree.Deployment { return h.staged }

// Next returns the deployment that a clean reboot would boot.
func (h *Host) Next() ostree.Deployment { return ptr.Deref(h.staged, h.state.Booted) }

// Stage replaces the staged deployment, or with nil drops it.
func (h *Host) Stage(deployment *ostree.Deployment) { h.staged = deployment }

// Rebase is rpm-ostree rebase: it stages an image, which holds os.
func (h *Host) Rebase(image string, os release.OS) error {
	next := h.Next()
	// An OS that boots no containers rebases to a commit, and takes the same commit again.
	if image == next.Image && h.Booted().OS.BootsContainers {
		return ostree.Refusal("Old and new refs are equal: " + image)
	}
	next.Image, next.OS = image, os
	h.staged = &next
	return nil
}

// ChangePackages is rpm-ostree update or override: it stages a change, if there is one.
func (h *Host) ChangePackages(change ostree.PackageChange) (err error) {
	next := h.Next()
	if next.Packages, err = next.Packages.Apply(change); err == nil && !change.Empty() {
		h.staged = &next
	}
	return err
}

// ShuttingDown reports whether a reboot has been asked for.
func (h *Host) ShuttingDown() bool { return h.shuttingDown }

// Kargs is rpm-ostree kargs: it stages a change, if there is one, and returns the next boot's arguments.
func (h *Host) Kargs(change ostree.ArgsChange) ([]string, error) {
	if h.shuttingDown {
		return nil, errTerminated
	}
	err := h.editArgs(change)
	return h.Next().Args, err
}

// editArgs uses the rpm-ostree of the booted OS.
func (h *Host) editArgs(change ostree.ArgsChange) (err error) {
	if len(change.Flags()) == 0 {
		return nil
	}
	next := h.Next()
	if next.Args, err = ostree.Edit(h.state.Booted.OS, next.Args, change); err == nil && !slices.Equal(next.Args, h.Next().Args) {
		h.staged = &next
	}
	return err
}
