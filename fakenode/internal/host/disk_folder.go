package host

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"syscall"

	"github.com/mcosim/mcosim/internal/machine"
)

// modesPath is the journal in which a folder disk keeps modes and owners other than the
// default. On the host every file is private and plain, so a mode of 0000 locks
// nobody out, a setuid bit grants nothing, and a link leads nowhere.
const modesPath = "/.modes"

type folderDisk struct {
	root  *os.Root
	modes map[string]access
}

// access is a file's mode and owner.
type access struct {
	mode  fs.FileMode
	owner machine.Owner
}

// OpenDisk returns the disk that is kept in a folder, which it makes if need be.
// Nothing done to the disk can reach outside that folder.
func OpenDisk(dir string) (Disk, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("opening a node's disk: %w", err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("opening a node's disk: %w", err)
	}
	d := &folderDisk{root: root, modes: map[string]access{}}
	if err := d.loadModes(); err != nil {
		return nil, errors.Join(fmt.Errorf("opening the disk in %s: %w", dir, err), root.Close())
	}
	return d, nil
}

func (d *folderDisk) loadModes() error {
	journal, err := d.root.ReadFile("." + modesPath)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for line := range bytes.Lines(journal) {
		var name string
		var a access
		if _, err := fmt.Sscanf(string(line), "%o %d:%d %q", &a.mode, &a.owner.UID, &a.owner.GID, &name); err != nil {
			return fmt.Errorf("%s: %w", modesPath, err)
		}
		d.modes[name] = a
	}
	return nil
}

func (d *folderDisk) access(name string) access {
	if a, ok := d.modes[name]; ok {
		return a
	}
	return access{mode: defaultMode}
}

func (d *folderDisk) setAccess(name string, a access) error {
	if d.access(name) == a {
		return nil
	}
	d.modes[name] = a
	return d.put(modesPath, os.O_APPEND, fmt.Appendf(nil, "%o %s %q\n", uint32(a.mode), a.owner, name))
}

func (d *folderDisk) Read(name string) (machine.File, error) {
	name = clean(name)
	if checkName(name) != nil {
		return machine.File{}, refuse(name, syscall.ENOENT)
	}
	contents, err := d.root.ReadFile("." + name)
	if isNoFile(err) {
		return machine.File{}, refuse(name, syscall.ENOENT)
	}
	return machine.File{Contents: contents, Mode: d.access(name).mode, Owner: d.access(name).owner}, err
}

func isNoFile(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.EISDIR)
}

func (d *folderDisk) Write(name string, file machine.File) error {
	name = clean(name)
	if err := checkName(name); err != nil {
		return err
	}
	if old, err := d.Read(name); err != nil || !bytes.Equal(old.Contents, file.Contents) {
		if err := d.put(name, os.O_TRUNC, file.Contents); err != nil {
			return err
		}
	}
	return d.setAccess(name, access{file.Mode, file.Owner})
}

func (d *folderDisk) Append(name string, data []byte) error {
	name = clean(name)
	if err := checkName(name); err != nil {
		return err
	}
	return d.put(name, os.O_APPEND, data)
}

func (d *folderDisk) put(name string, flag int, data []byte) error {
	flag |= os.O_WRONLY | os.O_CREATE
	file, err := d.root.OpenFile("."+name, flag, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		if err = d.root.MkdirAll("."+path.Dir(name), 0o700); err == nil {
			file, err = d.root.OpenFile("."+name, flag, 0o600)
		}
	}
	for _, cause := range []error{syscall.EISDIR, syscall.ENOTDIR} {
		if errors.Is(err, cause) {
			return refuse(name, cause)
		}
	}
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// A folder's line in the journal of modes ends in a slash.
func (d *folderDisk) MakeFolder(name string, mode fs.FileMode, owner machine.Owner) error {
	if err := d.root.MkdirAll("."+clean(name), 0o700); err != nil {
		return err
	}
	return d.setAccess(clean(name)+"/", access{mode | fs.ModeDir, owner})
}

func (d *folderDisk) Folder(name string) (Entry, error) {
	name = clean(name)
	folder, err := folderIn(d.root, name)
	if a := d.access(name + "/"); a.mode.IsDir() {
		folder.Mode, folder.Owner = a.mode.Perm(), a.owner
	}
	folder.Names = slices.DeleteFunc(folder.Names, func(inner string) bool { return path.Join(name, inner) == modesPath })
	return folder, err
}

func folderIn(root *os.Root, name string) (Entry, error) {
	entries, err := fs.ReadDir(root.FS(), path.Join(".", name))
	folder := Entry{File: machine.File{Mode: defaultFolderMode}, IsFolder: true}
	for _, entry := range entries {
		folder.Names = append(folder.Names, entry.Name())
	}
	return folder, err
}

func (d *folderDisk) RemoveFolder(name string) error {
	if err := d.root.Remove("." + clean(name)); err != nil {
		return err
	}
	return d.setAccess(clean(name)+"/", access{mode: defaultMode})
}

func (d *folderDisk) Remove(name string) error {
	name = clean(name)
	if _, err := d.Read(name); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := d.root.Remove("." + name); err != nil {
		return err
	}
	return d.setAccess(name, access{mode: defaultMode})
}

func (d *folderDisk) List(dir string) ([]string, error) {
	var names []string
	err := fs.WalkDir(d.root.FS(), path.Join(".", clean(dir)), func(name string, entry fs.DirEntry, err error) error {
		if name = clean(name); err == nil && entry.Type().IsRegular() && name != modesPath && name != clean(dir) {
			names = append(names, name)
		}
		if isNoFile(err) {
			return nil
		}
		return err
	})
	slices.Sort(names)
	return names, err
}

func (d *folderDisk) Close() error { return d.root.Close() }
