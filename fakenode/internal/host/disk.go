package host

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/mcosim/mcosim/internal/machine"
)

// Disk is all of a machine that survives a boot. Paths are absolute, and ".."
// stops at the root. A link is a file like any other, and is never followed.
// Contents are shared, so neither side may change them after a call. A Disk is
// not safe for concurrent use.
type Disk interface {
	// Read fails with fs.ErrNotExist if there is no such file.
	Read(path string) (machine.File, error)
	// Write replaces a file, and makes the folders that lead to it.
	Write(path string, file machine.File) error
	// Append adds to the end of a file, which it makes if need be.
	Append(path string, data []byte) error
	// MakeFolder makes a folder, and those that lead to it. A disk in memory keeps no mode or owner for it.
	MakeFolder(path string, mode fs.FileMode, owner machine.Owner) error
	// Folder fails if there is no such folder.
	Folder(path string) (Entry, error)
	// RemoveFolder removes an empty folder.
	RemoveFolder(path string) error
	// Remove succeeds if there is no such file.
	Remove(path string) error
	// List returns the paths of all files under a folder, sorted.
	List(dir string) ([]string, error)
	Close() error
}

// Entry is a file, or a folder with the names in it.
type Entry struct {
	machine.File
	IsFolder bool
	Names    []string
}

const (
	defaultMode       fs.FileMode = 0o644
	defaultFolderMode fs.FileMode = 0o755
)

const (
	maxNameLength = 255
	maxPathLength = 4095
)

func clean(name string) string {
	if !path.IsAbs(name) {
		name = "/" + name
	}
	return path.Clean(name)
}

// checkName refuses what no Linux file system could hold, so that all disks agree.
func checkName(name string) error {
	switch {
	case strings.ContainsRune(name, 0):
		return refuse(name, syscall.EINVAL)
	case name == modesPath || strings.HasPrefix(name, modesPath+"/"):
		return refuse(name, syscall.EINVAL)
	case len(name) > maxPathLength:
		return refuse(name, syscall.ENAMETOOLONG)
	}
	for part := range strings.SplitSeq(name, "/") {
		if len(part) > maxNameLength {
			return refuse(name, syscall.ENAMETOOLONG)
		}
	}
	return nil
}

func refuse(name string, cause error) error { return &fs.PathError{Op: "open", Path: name, Err: cause} }

type memoryDisk struct {
	files map[string]machine.File
	dirs  map[string]bool
}

// MemoryDisk returns an empty disk that is held in memory.
func MemoryDisk() Disk {
	return &memoryDisk{files: map[string]machine.File{}, dirs: map[string]bool{"/": true}}
}

func (d *memoryDisk) Read(name string) (machine.File, error) {
	name = clean(name)
	file, ok := d.files[name]
	if !ok {
		return machine.File{}, refuse(name, syscall.ENOENT)
	}
	file.Contents = slices.Clip(file.Contents)
	return file, nil
}

func (d *memoryDisk) Write(name string, file machine.File) error {
	name = clean(name)
	if _, exists := d.files[name]; !exists {
		if err := d.makeRoom(name); err != nil {
			return err
		}
	}
	file.Contents = slices.Clip(file.Contents)
	d.files[name] = file
	return nil
}

func (d *memoryDisk) makeRoom(name string) error {
	if err := checkName(name); err != nil {
		return err
	}
	if d.dirs[name] {
		return refuse(name, syscall.EISDIR)
	}
	var missing []string
	for dir := path.Dir(name); !d.dirs[dir]; dir = path.Dir(dir) {
		if _, isFile := d.files[dir]; isFile {
			return refuse(name, syscall.ENOTDIR)
		}
		missing = append(missing, dir)
	}
	for _, dir := range missing {
		d.dirs[dir] = true
	}
	return nil
}

func (d *memoryDisk) Append(name string, data []byte) error {
	name = clean(name)
	file, exists := d.files[name]
	if !exists {
		return d.Write(name, machine.File{Contents: data, Mode: defaultMode})
	}
	file.Contents = append(file.Contents, data...)
	d.files[name] = file
	return nil
}

func (d *memoryDisk) MakeFolder(name string, _ fs.FileMode, _ machine.Owner) error {
	return d.makeRoom(clean(name) + "/.")
}

func (d *memoryDisk) Folder(name string) (Entry, error) {
	if name = clean(name); !d.dirs[name] {
		return Entry{}, refuse(name, syscall.ENOENT)
	}
	folder := Entry{File: machine.File{Mode: defaultFolderMode}, IsFolder: true}
	for _, inner := range slices.Concat(slices.Collect(maps.Keys(d.files)), slices.Collect(maps.Keys(d.dirs))) {
		if path.Dir(inner) == name && inner != name {
			folder.Names = append(folder.Names, path.Base(inner))
		}
	}
	slices.Sort(folder.Names)
	return folder, nil
}

func (d *memoryDisk) RemoveFolder(name string) error {
	if folder, err := d.Folder(name); err != nil || len(folder.Names) > 0 {
		return cmp.Or(err, refuse(name, syscall.ENOTEMPTY))
	}
	delete(d.dirs, clean(name))
	return nil
}

func (d *memoryDisk) Remove(name string) error {
	delete(d.files, clean(name))
	return nil
}

func (d *memoryDisk) List(dir string) ([]string, error) {
	prefix := strings.TrimSuffix(clean(dir), "/") + "/"
	var names []string
	for name := range d.files {
		if strings.HasPrefix(name, prefix) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}

func (d *memoryDisk) Close() error { return nil }
