package host

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"strings"
	"syscall"

	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/ostree"
)

// The host's own files, which no program can see or change.
const (
	statePath   = "/var/lib/mcosim/machine.json"
	journalPath = "/var/log/mcosim/node.log"
)

// state is what a real machine keeps in its boot loader, its OS repository and stamp files.
type state struct {
	Boots  uint64            `json:"boots"`
	BootID string            `json:"bootID"`
	Booted ostree.Deployment `json:"booted"`
	FIPS   bool              `json:"fips"`

	Ignited          bool     `json:"ignited"`
	FirstBootPending bool     `json:"firstBootPending"`
	Joined           bool     `json:"joined"`
	Delivered        []string `json:"delivered,omitempty"`

	Services map[string]machine.Service `json:"services,omitempty"`
	Records  []map[string]string        `json:"records,omitempty"`
	// FinalizeErrors is by the number of the boot.
	FinalizeErrors map[uint64]string `json:"finalizeErrors,omitempty"`
}

func (h *Host) loadState() error {
	if h.state != nil {
		return nil
	}
	image := h.spec.Image
	loaded := &state{Services: map[string]machine.Service{}}
	if file, ok := h.disk.read(statePath); !ok {
		loaded.Booted = ostree.Deployment{Image: image.OSImage, OS: image.OS, Args: image.KernelArgs}.Finalized()
	} else if err := json.Unmarshal(file.Contents, loaded); err != nil {
		return exit.Environment.Errorf("node %s: %s is damaged: %w", h.spec.Name, statePath, err)
	}
	h.state = loaded
	return exit.Environment.Wrap(h.Fault())
}

func (h *Host) saveState() {
	data, err := json.Marshal(h.state)
	h.disk.noteFault(err)
	h.disk.noteFault(h.disk.Write(statePath, machine.Text(data)))
	h.progressed = true
}

// guardedDisk tells a machine's own troubles, such as a file where a folder is
// needed, from those of the computer that holds it, which it keeps as its fault.
type guardedDisk struct {
	Disk
	fault error
}

func (d *guardedDisk) noteFault(err error) {
	if d.fault == nil {
		d.fault = err
	}
}

func (d *guardedDisk) read(name string) (machine.File, bool) {
	file, err := d.Read(name)
	if !errors.Is(err, fs.ErrNotExist) {
		d.noteFault(err)
	}
	return file, err == nil
}

// readAll returns the files at these paths and under them.
func (d *guardedDisk) readAll(paths ...string) map[string]machine.File {
	files := map[string]machine.File{}
	for _, path := range paths {
		names, err := d.List(path)
		d.noteFault(err)
		for _, name := range append(names, path) {
			if file, exists := d.read(name); exists {
				files[name] = file
			}
		}
	}
	maps.DeleteFunc(files, func(name string, _ machine.File) bool { return isReserved(name) })
	return files
}

func (d *guardedDisk) write(name string, file machine.File) error {
	if isReserved(name) || machine.InOSImage(clean(name)) {
		return refuse(name, syscall.EROFS)
	}
	err := d.Write(name, file)
	if err == nil {
		return nil
	}
	for _, refusal := range []error{syscall.EISDIR, syscall.ENOTDIR, syscall.EINVAL, syscall.ENAMETOOLONG} {
		if errors.Is(err, refusal) {
			return err
		}
	}
	d.noteFault(err)
	return err
}

func (d *guardedDisk) remove(name string) {
	if !isReserved(name) {
		d.noteFault(d.Remove(name))
	}
}

// isReserved reports whether a path is the machine's state or journal, or lies under one.
func isReserved(name string) bool {
	name = clean(name)
	return name == statePath || name == journalPath || strings.HasPrefix(name, statePath+"/") || strings.HasPrefix(name, journalPath+"/")
}
