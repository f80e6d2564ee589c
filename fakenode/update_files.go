package fakenode

import (
	"encoding/json"
	"slices"

	"github.com/mcosim/mcosim/fakenode/internal/layout"
)

func (m *machine) writeFiles(u *update) (undoFunc, error) {
	before, after, err := layouts(u.from, u.to)
	if err != nil {
		return nil, err
	}
	return func() error { return m.replaceFiles(after, before) }, m.replaceFiles(before, after)
}

// replaceFiles writes every file and unit, changed or not, and takes away those
// that only the old config has. Unlike Ignition it always overwrites.
func (m *machine) replaceFiles(before, after *layout.Layout) error {
	m.logf("Updating files")
	for _, entry := range after.Entries {
		if slices.Contains(m.record.Delivered, entry.Path) {
			continue
		}
		if err := m.disk.write(entry.Path, File{Contents: entry.Contents, Mode: entry.Mode}); err != nil {
			return err
		}
	}
	m.logf("Deleting stale data")
	for _, entry := range before.Entries {
		if _, kept := after.At(entry.Path); kept || slices.Contains(m.record.Delivered, entry.Path) {
			continue
		}
		if shipped, ok := m.spec.Image.Files[entry.Path]; !ok {
			m.disk.remove(entry.Path)
			m.logf("Removed stale file %q", entry.Path)
		} else if err := m.disk.writeText(entry.Path, []byte(shipped)); err != nil {
			return err
		}
	}
	return nil
}

func (m *machine) writeSSHKeys(u *update) (undoFunc, error) {
	before, after, err := layouts(u.from, u.to)
	if err != nil {
		return nil, err
	}
	return func() error { return m.putSSHKeys(before.SSHKeys) }, m.putSSHKeys(after.SSHKeys)
}

// putSSHKeys leaves the keys as they are if the config has none.
func (m *machine) putSSHKeys(keys []byte) error {
	if len(keys) == 0 {
		return nil
	}
	return m.disk.write(sshKeysPath, File{Contents: keys, Mode: 0o600})
}

func (m *machine) storeConfig(u *update) (undoFunc, error) {
	return func() error { return m.writeCurrentConfig(u.from) }, m.writeCurrentConfig(u.to)
}

func (m *machine) recordPending(u *update) (undoFunc, error) {
	data, err := json.Marshal(pendingRecord{Config: u.to.Name, BootID: m.record.BootID})
	if err != nil {
		return nil, err
	}
	undo := func() error {
		m.disk.remove(pendingPath)
		return nil
	}
	return undo, m.disk.writeText(pendingPath, data)
}
