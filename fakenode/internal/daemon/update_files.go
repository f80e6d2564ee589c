package daemon

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/release"
)

func (d *Daemon) writeFiles(u *update) (undoFunc, error) {
	before, after, err := layouts(u.from, u.to)
	if err != nil {
		return nil, err
	}
	policy := d.release.Node.Update.WritesUnits
	allUnits := policy != release.UnitsChanged && (policy != release.UnitsChangedUnlessForced || u.forced)
	return func() error { return d.replaceFiles(after, before, allUnits) }, d.replaceFiles(before, after, allUnits)
}

// replaceFiles writes every file, changed or not, and takes away those
// that only the old config has. Unlike Ignition it always overwrites.
func (d *Daemon) replaceFiles(before, after *machine.Layout, allUnits bool) error {
	d.host.Logf("Updating files")
	for _, entry := range after.Entries {
		old, _ := before.At(entry.Path)
		if entry.Unit && !allUnits && bytes.Equal(old.Contents, entry.Contents) || slices.Contains(d.host.Delivered(), entry.Path) {
			continue
		}
		owner, err := entry.OwnerOn(d.host.ReadFile)
		if err != nil {
			return fmt.Errorf("failed to retrieve file ownership for file %q: %w", entry.Path, err)
		}
		if err := d.host.WriteFile(entry.Path, machine.File{Contents: entry.Contents, Mode: entry.Mode, Owner: owner}); err != nil {
			return err
		}
	}
	d.host.Logf("Deleting stale data")
	for _, entry := range before.Entries {
		if _, kept := after.At(entry.Path); kept || slices.Contains(d.host.Delivered(), entry.Path) {
			continue
		}
		if shipped, ok := d.host.BootImage().Files[entry.Path]; !ok {
			d.host.RemoveFile(entry.Path)
			d.host.Logf("Removed stale file %q", entry.Path)
		} else if err := d.writeText(entry.Path, []byte(shipped)); err != nil {
			return err
		}
	}
	return d.enableUnits(before, after, allUnits)
}

func (d *Daemon) writeSSHKeys(u *update) (undoFunc, error) {
	before, after, err := layouts(u.from, u.to)
	if err != nil {
		return nil, err
	}
	return func() error { return d.updateCoreUser(after, before) }, d.updateCoreUser(before, after)
}

func (d *Daemon) updateCoreUser(before, after *machine.Layout) error {
	if d.release.Reconcilable.AllowsPassword && before.PasswordHash != after.PasswordHash {
		if err := d.host.SetPassword(machine.CoreUser, cmp.Or(after.PasswordHash, "*")); err != nil {
			return err
		}
	}
	return d.replaceSSHKeys(before, after)
}

// replaceSSHKeys also removes the keys that an older OS kept elsewhere.
func (d *Daemon) replaceSSHKeys(before, after *machine.Layout) error {
	skip := len(after.SSHKeys) == 0
	if d.release.Node.Update.ClearsSSHKeys {
		skip = bytes.Equal(before.SSHKeys, after.SSHKeys)
	}
	if skip {
		return nil
	}
	path := machine.SSHKeysPathOn(d.host.Booted().OS)
	if path != machine.SSHKeysPath {
		d.host.RemoveFile(machine.SSHKeysPath)
	}
	return d.host.WriteFile(path, machine.File{Contents: after.SSHKeys, Mode: 0o600, Owner: machine.CoreOwner})
}

func (d *Daemon) storeConfig(u *update) (undoFunc, error) {
	return func() error { return d.writeCurrentConfig(u.from) }, d.writeCurrentConfig(u.to)
}

func (d *Daemon) recordPending(u *update) (undoFunc, error) {
	data, err := json.Marshal(pendingRecord{Config: u.to.Name, BootID: d.host.BootID()})
	if err != nil {
		return nil, err
	}
	undo := func() error {
		d.host.RemoveFile(pendingPath)
		return nil
	}
	return undo, d.writeText(pendingPath, data)
}
