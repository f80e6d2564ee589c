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
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openDisk(t *testing.T, dir string) Disk {
	disk := must(OpenDisk(dir))
	t.Cleanup(func() { check(t, disk.Close()) })
	return disk
}

func TestDisksAgree(t *testing.T) {
	for name, disk := range map[string]Disk{"memory": MemoryDisk(), "folder": openDisk(t, t.TempDir())} {
		t.Run(name, func(t *testing.T) {
			check(t, disk.Write("/etc/a/file", machine.File{Contents: []byte("long contents"), Mode: 0o600}))
			check(t, disk.Write("/../etc/a/../a/file", machine.File{Contents: []byte("x"), Mode: 0o755}))
			check(t, disk.Append("/etc/a/file", []byte("y")))
			if got := must(disk.Read("/etc/a/file")); string(got.Contents) != "xy" || got.Mode != 0o755 {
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
				check(t, disk.Remove(path))
			}
			check(t, disk.Append("/etc/ab", nil))
			for dir, want := range map[string][]string{"/": {"/etc/a/file", "/etc/ab"}, "/etc/a": {"/etc/a/file"}, "/run": nil, "/etc/ab": nil} {
				if got := must(disk.List(dir)); !slices.Equal(got, want) {
					t.Errorf("%s holds %v, want %v", dir, got, want)
				}
			}
			check(t, disk.Remove("/etc/a/file"))
			if _, err := disk.Read("/etc/a/file"); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("after removal: %v", err)
			}
		})
	}
}

func TestFolderDiskStaysInItsFolder(t *testing.T) {
	parent := t.TempDir()
	dir, outside := filepath.Join(parent, "disk"), filepath.Join(parent, "outside")
	check(t, os.Mkdir(outside, 0o700))
	disk := openDisk(t, dir)
	check(t, os.Symlink(outside, filepath.Join(dir, "planted")))

	check(t, disk.Write("/../outside/dots", machine.File{}))
	check(t, disk.Write("/link", machine.File{Contents: []byte(outside), Mode: fs.ModeSymlink}))
	for _, path := range []string{"/link/file", "/planted/file"} {
		if disk.Write(path, machine.File{}) == nil {
			t.Errorf("wrote %s", path)
		}
	}
	if entries := must(os.ReadDir(outside)); len(entries) > 0 {
		t.Errorf("found %v outside the disk", entries)
	}
}

func TestFolderDiskKeepsModesOffTheHost(t *testing.T) {
	dir := t.TempDir()
	modes := map[string]fs.FileMode{"/locked": 0, "/set uid\n": 0o4755, "/link": fs.ModeSymlink, "/plain": 0o644}
	first := openDisk(t, dir)
	for name, mode := range modes {
		check(t, first.Write(name, machine.File{Contents: []byte("x"), Mode: mode}))
	}
	reopened := openDisk(t, dir)
	for name, mode := range modes {
		if got := must(reopened.Read(name)).Mode; got != mode {
			t.Errorf("%q has mode %o, want %o", name, got, mode)
		}
		if got := must(os.Lstat(filepath.Join(dir, name))).Mode(); got != 0o600 {
			t.Errorf("%q has mode %v on the host", name, got)
		}
	}
}
