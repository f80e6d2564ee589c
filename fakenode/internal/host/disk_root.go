package host

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/mcosim/mcosim/internal/machine"
)

// rootDisk is a root file system, with real modes and links, for a real daemon to run in.
type rootDisk struct {
	root *os.Root
	// foreign are the paths that are no files of the machine's: mounts, and what stands in for the kernel's.
	foreign []string
}

// RootDisk returns the disk in root. It leaves the foreign paths, and all under them, out of lists.
// It is only for a confined machine, whose root may read and write any mode.
func RootDisk(root *os.Root, foreign []string) Disk { return &rootDisk{root, foreign} }

func (d *rootDisk) Read(name string) (machine.File, error) {
	name = clean(name)
	info, err := d.root.Lstat("." + name)
	switch {
	case err == nil && info.Mode().Type() == fs.ModeSymlink:
		target, err := d.root.Readlink("." + name)
		return machine.File{Contents: []byte(target), Mode: fs.ModeSymlink}, err
	case err != nil || !info.Mode().IsRegular():
		return machine.File{}, refuse(name, syscall.ENOENT)
	}
	in, err := d.root.Open("." + name)
	if err != nil {
		return machine.File{}, err
	}
	defer in.Close()
	contents, err := io.ReadAll(in)
	stat, _ := info.Sys().(*syscall.Stat_t)
	return machine.File{Contents: contents, Mode: fs.FileMode(stat.Mode & 0o7777), Owner: OwnerOf(in)}, err
}

// ownerAttribute holds a file's owner, since a confined machine may have only one real user.
const ownerAttribute = "user.mcosim.owner"

// OwnerOf returns the owner of an open file of a root disk.
func OwnerOf(file *os.File) (owner machine.Owner) {
	text := make([]byte, 32)
	if n, err := unix.Fgetxattr(int(file.Fd()), ownerAttribute, text); err == nil {
		owner, _ = machine.ParseOwner(string(text[:n]))
	}
	return owner
}

// SetOwner changes the owner of an open file of a root disk.
func SetOwner(file *os.File, owner machine.Owner) error {
	if owner == OwnerOf(file) {
		return nil
	}
	if err := unix.Fsetxattr(int(file.Fd()), ownerAttribute, []byte(owner.String()), 0); err != nil {
		return fmt.Errorf("keeping a file's owner in an extended attribute: %w", err)
	}
	return nil
}

func (d *rootDisk) MakeFolder(name string, mode fs.FileMode, owner machine.Owner) error {
	name = "." + clean(name)
	if err := d.root.MkdirAll(name, defaultFolderMode); err != nil {
		return err
	}
	dir, err := d.root.Open(name)
	if err != nil {
		return err
	}
	return errors.Join(SetOwner(dir, owner), dir.Chmod(mode.Perm()), dir.Close())
}

func (d *rootDisk) Folder(name string) (Entry, error) {
	info, err := d.root.Stat("." + clean(name))
	if err != nil || !info.IsDir() {
		return Entry{}, refuse(name, syscall.ENOENT)
	}
	dir, err := d.root.Open("." + clean(name))
	if err != nil {
		return Entry{}, err
	}
	defer dir.Close()
	folder, err := folderIn(d.root, clean(name))
	folder.Mode, folder.Owner = info.Mode().Perm(), OwnerOf(dir)
	return folder, err
}

func (d *rootDisk) RemoveFolder(name string) error { return d.root.Remove("." + clean(name)) }

func (d *rootDisk) Write(name string, file machine.File) error {
	name = clean(name)
	if file.Mode != fs.ModeSymlink {
		return d.put(name, os.O_TRUNC, file)
	}
	if err := errors.Join(d.makeRoom(name), d.Remove(name)); err != nil {
		return err
	}
	return d.root.Symlink(string(file.Contents), "."+name)
}

func (d *rootDisk) Append(name string, data []byte) error {
	return d.put(clean(name), os.O_APPEND, machine.Text(data))
}

// makeRoom makes the folders that lead to name, and removes a link that stands there.
func (d *rootDisk) makeRoom(name string) error {
	if err := checkName(name); err != nil {
		return err
	}
	if err := d.root.MkdirAll("."+path.Dir(name), 0o755); errors.Is(err, syscall.ENOSPC) {
		return err
	} else if err != nil {
		return refuse(name, syscall.ENOTDIR) // or a link that leads out
	}
	if info, err := d.root.Lstat("." + name); err == nil && info.Mode().Type() == fs.ModeSymlink {
		return d.root.Remove("." + name)
	}
	return nil
}

func (d *rootDisk) put(name string, flag int, file machine.File) error {
	if err := d.makeRoom(name); err != nil {
		return err
	}
	out, err := d.root.OpenFile("."+name, flag|os.O_WRONLY|os.O_CREATE, file.Mode.Perm())
	if err != nil {
		return err
	}
	_, err = out.Write(file.Contents)
	return errors.Join(err, SetOwner(out, file.Owner), syscall.Fchmod(int(out.Fd()), uint32(file.Mode)), out.Close())
}

func (d *rootDisk) Remove(name string) error {
	if _, err := d.Read(name); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return d.root.Remove("." + clean(name))
}

func (d *rootDisk) List(dir string) (names []string, err error) {
	err = fs.WalkDir(d.root.FS(), path.Join(".", clean(dir)), func(name string, entry fs.DirEntry, err error) error {
		switch name = clean(name); {
		case isNoFile(err):
		case err != nil:
			return err
		case slices.Contains(d.foreign, name) && entry.IsDir():
			return fs.SkipDir
		case !slices.Contains(d.foreign, name) && (entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink):
			names = append(names, name)
		}
		return nil
	})
	slices.Sort(names)
	return names, err
}

func (d *rootDisk) Close() error { return d.root.Close() }
