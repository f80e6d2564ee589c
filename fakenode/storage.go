package fakenode

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"

	"github.com/mcosim/mcosim/fakenode/internal/ostree"
	"github.com/mcosim/mcosim/internal/exit"
)

// What a machine keeps on disk, beside the paths that package mco names.
const (
	recordPath = "/var/lib/mcosim/machine.json"
	logPath    = "/var/log/mcosim/node.log"

	usedAnnotationsPath = "/etc/machine-config-daemon/node-annotation.json.bak"
	pendingPath         = "/etc/machine-config-daemon/state.json"
	mismatchPath        = "/etc/machine-config-daemon/bootstrapconfigdiff"
	tuningPath          = "/etc/pivot/kernel-args"
	sshKeysPath         = "/home/core/.ssh/authorized_keys"
)

// record is what a real machine keeps in its boot loader, its OS repository and stamp files.
type record struct {
	Boots  uint64            `json:"boots"`
	BootID string            `json:"bootID"`
	Booted ostree.Deployment `json:"booted"`
	FIPS   bool              `json:"fips"`

	Ignited       bool     `json:"ignited"`
	FirstBootOwed bool     `json:"firstBootOwed"`
	Joined        bool     `json:"joined"`
	Delivered     []string `json:"delivered,omitempty"`
}

func (m *machine) loadRecord() error {
	if m.record != nil {
		return nil
	}
	image := m.spec.Image
	loaded := &record{}
	if file, ok := m.disk.read(recordPath); !ok {
		loaded.Booted = ostree.Deployment{Image: image.OSImage, OS: image.OS, Args: image.KernelArgs}.Finalized()
	} else if err := json.Unmarshal(file.Contents, loaded); err != nil {
		return exit.Environment.Errorf("node %s: %s is damaged: %w", m.spec.Name, recordPath, err)
	}
	m.record = loaded
	return m.hostFault()
}

func (m *machine) saveRecord() {
	data, err := json.Marshal(m.record)
	m.disk.keep(err)
	m.disk.keep(m.disk.Write(recordPath, File{Contents: data, Mode: defaultMode}))
	m.report.Progressed = true
}

// guardedDisk tells a machine's own troubles, such as a file where a folder is
// needed, from those of the host, which it keeps for Control to report.
type guardedDisk struct {
	Disk
	fault error
}

func (d *guardedDisk) keep(err error) {
	if d.fault == nil {
		d.fault = err
	}
}

func (d *guardedDisk) read(name string) (File, bool) {
	file, err := d.Read(name)
	if !errors.Is(err, fs.ErrNotExist) {
		d.keep(err)
	}
	return file, err == nil
}

func (d *guardedDisk) has(name string) bool {
	_, ok := d.read(name)
	return ok
}

func (d *guardedDisk) write(name string, file File) error {
	if isReserved(name) {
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
	d.keep(err)
	return err
}

func (d *guardedDisk) writeText(name string, contents []byte) error {
	return d.write(name, File{Contents: contents, Mode: defaultMode})
}

func (d *guardedDisk) remove(name string) {
	if !isReserved(name) {
		d.keep(d.Remove(name))
	}
}

func (d *guardedDisk) rename(from, to string) error {
	file, ok := d.read(from)
	if !ok {
		return fmt.Errorf("rename %s %s: %w", from, to, syscall.ENOENT)
	}
	if err := d.write(to, file); err != nil {
		return err
	}
	d.remove(from)
	return nil
}

// isReserved reports whether a path is the machine's record or log, or lies under one.
func isReserved(name string) bool {
	name = clean(name)
	return name == recordPath || name == logPath || strings.HasPrefix(name, recordPath+"/") || strings.HasPrefix(name, logPath+"/")
}
