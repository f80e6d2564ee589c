// Package host is a machine without its daemon: the disk, Ignition, deployments,
// rpm-ostree, the journal, the first-boot unit, the kubelet and the power.
package host

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/mcosim/mcosim/fakenode/internal/ostree"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/sim/release"
)

// Host is what a program can do to its machine. All but the disk is lost when the boot ends.
type Host struct {
	spec  machine.Spec
	disk  guardedDisk
	state *state

	now          time.Time
	rand         *rand.Rand
	staged       *ostree.Deployment
	shuttingDown bool
	// edited lists the paths that were written by hand, for a program that watches for them.
	edited []string

	// journal and progressed belong to the running step.
	journal    []string
	progressed bool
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

// Logf writes to the journal.
func (h *Host) Logf(format string, args ...any) {
	h.journal = append(h.journal, fmt.Sprintf(format, args...))
}

// flushJournal stores and returns what the running step has logged.
func (h *Host) flushJournal() []string {
	lines := h.journal
	h.journal = nil
	var text []byte
	for _, line := range lines {
		text = h.now.UTC().AppendFormat(text, time.RFC3339)
		text = append(append(append(text, ' '), line...), '\n')
	}
	if text != nil {
		h.disk.noteFault(h.disk.Append(journalPath, text))
	}
	return lines
}

// ReadFile returns a file, if it exists.
func (h *Host) ReadFile(path string) (machine.File, bool) { return h.disk.read(path) }

// WriteFile creates or replaces a file.
func (h *Host) WriteFile(path string, file machine.File) error { return h.disk.write(path, file) }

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
