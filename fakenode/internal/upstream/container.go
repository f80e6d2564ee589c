package upstream

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/mcosim/mcosim/fakenode/internal/shim/wire"
	"github.com/mcosim/mcosim/internal/machine"
)

// The daemon starts in a container, which is the folder around the disk. It then changes its root to the disk by itself.

const (
	imageBinDir = "/usr/bin"
	secretsDir  = "/run/secrets"
)

// furnishContainer writes the daemon's image, and the files of its service account if it has one.
func (r *Root) furnishContainer(account map[string][]byte) (err error) {
	write := func(name string, contents []byte, mode fs.FileMode) {
		err = errors.Join(err, r.container.MkdirAll("."+path.Dir(name), 0o755), r.container.WriteFile("."+name, contents, mode))
	}
	link := func(root *os.Root, name, target string) {
		// A link is there after the first start, and a mount may lie inside another.
		if root.MkdirAll("."+path.Dir(name), 0o755) == nil {
			_ = root.Symlink(target, "."+name)
		}
	}
	for _, shared := range append([]string{path.Dir(machine.ShimBinary), "/proc", "/tmp"}, r.mounts...) {
		link(r.container, shared, machine.RootMount+shared)
	}
	link(r.dir, wire.Relaunch, machine.ShimBinary)
	link(r.dir, "/var/run", "../run")

	// The daemon copies its own binary to the disk at each start. Two lines are quicker to copy.
	write(path.Join(imageBinDir, path.Base(machine.DaemonBinary)), []byte("#!"+wire.Relaunch+" "+machine.DaemonBinary+"\n"), 0o755)
	write(path.Join(imageBinDir, "nmstatectl"), []byte("#!"+machine.ShimBinary+"\n"), 0o755)
	write("/etc/os-release", []byte("ID=rhel\nVERSION_ID=9.6\n"), 0o644)
	for name, contents := range account {
		write(path.Join(secretsDir, "kubernetes.io/serviceaccount", name), contents, 0o600)
	}
	return err
}

// bind stands for a bind mount from the container to the disk. A copy serves, since neither side changes.
func (r *Root) bind(source, target string) error {
	if !strings.HasPrefix(target, machine.RootMount+"/") {
		return fmt.Errorf("%s is not on the node's disk", target)
	}
	tree := r.container.FS()
	return fs.WalkDir(tree, path.Clean("."+source), func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		copied := "." + target + strings.TrimPrefix("/"+name, source)
		info, err := entry.Info()
		if err != nil || entry.IsDir() {
			return errors.Join(err, r.container.MkdirAll(copied, 0o755))
		}
		contents, err := fs.ReadFile(tree, name)
		return errors.Join(err, r.container.WriteFile(copied, contents, info.Mode()))
	})
}
