package host

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/mcosim/mcosim/internal/machine"
)

// What a user's command can do to a host. Unlike a daemon's, its failures are never a fault of the run.

// ByHand calls do between two steps.
func (b *Boot) ByHand(do func(*Host)) error {
	b.host.Lock()
	defer b.host.Unlock()
	if err := b.host.loadState(); err != nil {
		return err
	}
	do(b.host)
	return nil
}

// Look returns what is at a path, the kernel's files included. It does not follow a link.
func (h *Host) Look(name string) (Entry, error) {
	kernels := map[string]string{
		"/proc/cmdline":                   strings.Join(h.Booted().Args, " "),
		"/proc/uptime":                    fmt.Sprintf("%.2f 0.00", time.Since(h.bootedAt).Seconds()),
		"/proc/sys/kernel/random/boot_id": h.BootID(),
	}
	if text, ok := kernels[clean(name)]; ok {
		return Entry{File: machine.File{Contents: []byte(text + "\n"), Mode: 0o444}}, nil
	}
	if file, err := h.disk.Read(name); err == nil {
		return Entry{File: file}, nil
	}
	return h.disk.Folder(name)
}

// WriteByHand creates or replaces a file, so that the daemon notices.
func (h *Host) WriteByHand(name string, file machine.File) error {
	if err := checkChangeable(name); err != nil {
		return err
	}
	if err := h.disk.Write(name, file); err != nil {
		return err
	}
	h.noteWritten(name, file)
	return nil
}

func (h *Host) noteWritten(name string, file machine.File) {
	h.edited = append(h.edited, clean(name))
	// To tell a service of a hand edit is not the daemon's job.
	for _, loaded := range h.loaded {
		loaded[clean(name)] = file
	}
}

// RemoveByHand removes a file, or all that it can of a folder.
func (h *Host) RemoveByHand(name string) error {
	entry, err := h.Look(name)
	if err := cmp.Or(err, checkChangeable(name)); err != nil {
		return err
	}
	if !entry.IsFolder {
		h.edited = append(h.edited, clean(name))
		return h.disk.Remove(name)
	}
	for _, inner := range entry.Names {
		err = cmp.Or(err, h.RemoveByHand(path.Join(name, inner)))
	}
	if err != nil || clean(name) == "/" {
		return cmp.Or(err, refuse(name, syscall.EBUSY))
	}
	return h.disk.RemoveFolder(name)
}

// checkChangeable refuses the OS image, the kernel's folders, and what runs the simulation.
func checkChangeable(name string) error {
	top, _, _ := strings.Cut(clean(name)[1:], "/")
	if isReserved(name) || machine.InOSImage(clean(name)+"/") ||
		slices.Contains([]string{"/proc", "/dev", path.Dir(machine.ShimBinary)}, "/"+top) {
		return refuse(name, syscall.EROFS)
	}
	return checkName(clean(name))
}
