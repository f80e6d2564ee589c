package host

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/must"
)

func openDisk(t *testing.T, dir string) Disk {
	disk := must.Get(OpenDisk(dir))
	t.Cleanup(func() { must.Do(t, disk.Close()) })
	return disk
}

func TestDisksAgree(t *testing.T) {
	for name, disk := range map[string]Disk{"memory": MemoryDisk(), "folder": openDisk(t, t.TempDir())} {
		t.Run(name, func(t *testing.T) {
			must.Do(t, disk.Write("/etc/a/file", machine.File{Contents: []byte("long contents"), Mode: 0o600}))
			must.Do(t, disk.Write("/../etc/a/../a/file", machine.File{Contents: []byte("x"), Mode: 0o755}))
			must.Do(t, disk.Append("/etc/a/file", []byte("y")))
			if got := must.Get(disk.Read("/etc/a/file")); string(got.Contents) != "xy" || got.Mode != 0o755 {
				t.Errorf("read %q with mode %o", got.Contents, got.Mode)
			}
			for path, want := range map[string]error{
				"/": syscall.EISDIR, "/etc/a": syscall.EISDIR, "/etc/a/file/b": syscall.ENOTDIR, "/etc/a/file/b/c": syscall.ENOTDIR,
				"/a\x00b": syscall.EINVAL, modesPath: syscall.EINVAL, "/" + strings.Repeat("x", 256): syscall.ENAMETOOLONG,
			} {
				if err := disk.Write(path, machine.File{}); !errors.Is(err, want) {
					t.Errorf("writing %q: got %v, want %v", path, err, want)
				}
				if _, err := disk.Read(path); !errors.Is(err, fs.ErrNotExist) {
					t.Errorf("reading %q: %v", path, err)
				}
				must.Do(t, disk.Remove(path))
			}
			must.Do(t, disk.Append("/etc/ab", nil))
			for dir, want := range map[string][]string{"/": {"/etc/a/file", "/etc/ab"}, "/etc/a": {"/etc/a/file"}, "/run": nil, "/etc/ab": nil} {
				if got := must.Get(disk.List(dir)); !slices.Equal(got, want) {
					t.Errorf("%s holds %v, want %v", dir, got, want)
				}
			}
			must.Do(t, disk.Remove("/etc/a/file"))
			if _, err := disk.Read("/etc/a/file"); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("after removal: %v", err)
			}
		})
	}
}

func TestFolderDiskStaysInItsFolder(t *testing.T) {
	parent := t.TempDir()
	dir, outside := filepath.Join(parent, "disk"), filepath.Join(parent, "outside")
	must.Do(t, os.Mkdir(outside, 0o700))
	disk := openDisk(t, dir)
	must.Do(t, os.Symlink(outside, filepath.Join(dir, "planted")))

	must.Do(t, disk.Write("/../outside/dots", machine.File{}))
	must.Do(t, disk.Write("/link", machine.File{Contents: []byte(outside), Mode: fs.ModeSymlink}))
	for _, path := range []string{"/link/file", "/planted/file"} {
		if disk.Write(path, machine.File{}) == nil {
			t.Errorf("wrote %s", path)
		}
	}
	if entries := must.Get(os.ReadDir(outside)); len(entries) > 0 {
		t.Errorf("found %v outside the disk", entries)
	}
}

func TestFolderDiskKeepsModesOffTheHost(t *testing.T) {
	dir := t.TempDir()
	modes := map[string]fs.FileMode{"/locked": 0, "/set uid\n": 0o4755, "/link": fs.ModeSymlink, "/plain": 0o644}
	first := openDisk(t, dir)
	for name, mode := range modes {
		must.Do(t, first.Write(name, machine.File{Contents: []byte("x"), Mode: mode, Owner: machine.CoreOwner}))
	}
	reopened := openDisk(t, dir)
	for name, mode := range modes {
		if got := must.Get(reopened.Read(name)); got.Mode != mode || got.Owner != machine.CoreOwner {
			t.Errorf("%q has mode %o and owner %s, want %o and core", name, got.Mode, got.Owner, mode)
		}
		if got := must.Get(os.Lstat(filepath.Join(dir, name))).Mode(); got != 0o600 {
			t.Errorf("%q has mode %v on the host", name, got)
		}
	}
}
