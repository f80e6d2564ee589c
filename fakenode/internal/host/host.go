// Package host is a machine without its daemon: the disk, Ignition, deployments,
// rpm-ostree, the journal, the first-boot unit, the kubelet and the power.
package host

import (
	"io/fs"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/ostree"
	"github.com/mcosim/mcosim/internal/release"
)

// Host is what a program can do to its machine. All but the disk is lost when the boot ends.
type Host struct {
	// Mutex is held during every call of a Boot. A program that runs in real time takes it too.
	sync.Mutex
	spec  machine.Spec
	disk  guardedDisk
	state *state

	now time.Time
	// bootedAt is in real time.
	bootedAt     time.Time
	standing     bool
	rand         *rand.Rand
	staged       *ostree.Deployment
	shuttingDown bool
	synced       string
	// loaded holds, for each service, its files as it last read them.
	loaded map[string]map[string]machine.File
	// edited lists the paths that were written by hand, for a program that watches for them.
	edited []string

	// journal, refused and progressed belong to the running step.
	journal, refused []string
	progressed       bool
	// errorLines has the indexes of the errors in journal.
	errorLines []int
}

// Name is that of the machine and its Node.
func (h *Host) Name() string { return h.spec.Name }

// Now is the run's virtual time.
func (h *Host) Now() time.Time { return h.now }

// Rand is seeded anew in each boot.
func (h *Host) Rand() *rand.Rand { return h.rand }

// BootID names this boot.
func (h *Host) BootID() string { return h.state.BootID }

// BootImage is the image that the machine first booted from.
func (h *Host) BootImage() *release.BootImage { return &h.spec.Image }

// FIPS reports whether the machine was installed in FIPS mode.
func (h *Host) FIPS() bool { return h.state.FIPS }

// ReadFile returns a file, if it exists.
func (h *Host) ReadFile(path string) (machine.File, bool) { return h.disk.read(path) }

// ReadFolder returns the files under a folder, by path.
func (h *Host) ReadFolder(path string) map[string]machine.File { return h.disk.readAll(path) }

// WriteFile creates or replaces a file.
func (h *Host) WriteFile(path string, file machine.File) error { return h.disk.write(path, file) }

// MakeFolder makes a folder, or changes its mode and owner.
func (h *Host) MakeFolder(path string, mode fs.FileMode, owner machine.Owner) error {
	if err := checkChangeable(path); err != nil {
		return err
	}
	return h.disk.MakeFolder(path, mode, owner)
}

// RemoveFile removes a file, if it exists.
func (h *Host) RemoveFile(path string) { h.disk.remove(path) }

// TakeEdited returns the paths that were written by hand since the last call.
func (h *Host) TakeEdited() []string {
	edited := h.edited
	h.edited = nil
	return edited
}

// Delivered lists the files that come from the ControllerConfig.
func (h *Host) Delivered() []string { return h.state.Delivered }

// Deliver notes that a file comes from the ControllerConfig.
func (h *Host) Deliver(path string) {
	if !slices.Contains(h.state.Delivered, path) {
		h.state.Delivered = append(h.state.Delivered, path)
		h.saveState()
	}
}

// NoteSynced records the version of the ControllerConfig whose files have all been delivered.
func (h *Host) NoteSynced(version string) { h.synced = version }

// FinishFirstBoot keeps the first-boot unit from running again.
func (h *Host) FinishFirstBoot() {
	if h.state.FirstBootPending {
		h.state.FirstBootPending = false
		h.saveState()
	}
}

// Reboot begins a clean shutdown.
func (h *Host) Reboot() { h.shuttingDown = true }

// Fault is a failure of the computer that runs the simulation, such as a full disk.
func (h *Host) Fault() error { return h.disk.fault }

// NoteFault records such a failure, which ends the run at the next step.
func (h *Host) NoteFault(err error) { h.disk.noteFault(err) }

// Standing reports whether the cluster serves users.
func (h *Host) Standing() bool { return h.standing }

// NoteRefused has the harness report what the host could not do in a standing cluster.
func (h *Host) NoteRefused(err error) { h.refused = append(h.refused, err.Error()) }
