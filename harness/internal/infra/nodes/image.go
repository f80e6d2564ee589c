package nodes

import (
	"archive/tar"
	"context"
	"crypto/sha256"
	"debug/buildinfo"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/infra/engine"
	"github.com/mcosim/mcosim/harness/internal/infra/sandbox"
)

// Paths in the image.
const (
	entryPoint = "/mcosim-node"
	libraryDir = "/mcosim-lib"
	diskDir    = "/disk"
)

var errNoNodeBinary = errors.New("no Linux binary to run in the containers")

// image maps the paths in a scratch image to files on this host.
type image map[string]string

// nodeImage chooses what a node's container holds: the mcosim-node beside this
// executable or, failing that, this executable.
func nodeImage(progress io.Writer) (image, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	beside := filepath.Join(filepath.Dir(self), path.Base(entryPoint))
	if err == nil {
		err = checkNodeBinary(beside)
	}
	switch {
	case err == nil:
		return image{entryPoint: beside}, nil
	case runtime.GOOS != "linux":
		return nil, fmt.Errorf("%w: %w", errNoNodeBinary, err)
	case !errors.Is(err, fs.ErrNotExist):
		fmt.Fprintf(progress, "Using this program as the node, since %v\n", err)
	}
	return imageOfProcess("/proc/self")
}

func checkNodeBinary(file string) error {
	if _, err := os.Stat(file); err != nil {
		return err
	}
	if loader, err := sandbox.Loader(file); err != nil || loader != "" {
		return fmt.Errorf("%s is not a static Linux binary", file)
	}
	theirs, err := buildinfo.ReadFile(file)
	if err != nil {
		return fmt.Errorf("%s is not an mcosim-node: %w", file, err)
	}
	if ours, ok := debug.ReadBuildInfo(); ok && ours.Main.Path == theirs.Main.Path && ours.Main.Version != theirs.Main.Version {
		return fmt.Errorf("%s has version %s, not %s", file, theirs.Main.Version, ours.Main.Version)
	}
	return nil
}

// imageOfProcess returns the executable of the process with this /proc folder
// and, if it is linked dynamically, its loader and the libraries it has loaded.
func imageOfProcess(proc string) (image, error) {
	files := image{entryPoint: filepath.Join(proc, "exe")}
	loader, err := sandbox.Loader(files[entryPoint])
	if err != nil || loader == "" {
		return files, err
	}
	files[loader] = loader
	mappings, err := os.ReadFile(filepath.Join(proc, "maps"))
	for line := range strings.Lines(string(mappings)) {
		if start := strings.Index(line, " /"); start >= 0 && strings.Contains(line, " r-xp ") {
			file := strings.TrimSpace(line[start:])
			if name := libraryName(file); name != "" {
				files[path.Join(libraryDir, name)] = file
			}
		}
	}
	return files, err
}

// libraryName returns the name by which a loader asks for file, or "".
func libraryName(file string) string {
	library, err := elf.Open(file)
	if err != nil {
		return ""
	}
	defer library.Close()
	names, _ := library.DynString(elf.DT_SONAME)
	return strings.Join(names, "")
}

// load imports the image unless the engine has it, and returns its name, which
// depends on its contents alone.
func (i image) load(ctx context.Context, into engine.Engine, progress io.Writer) (string, error) {
	hash := sha256.New()
	if err := i.archive(hash); err != nil {
		return "", err
	}
	name := fmt.Sprintf("localhost/mcosim-node:%x", hash.Sum(nil)[:8])
	if present, err := into.HasImage(ctx, name); present || err != nil {
		return name, err
	}
	fmt.Fprintf(progress, "Building the node image %s\n", name)
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() { writer.CloseWithError(i.archive(writer)) }()
	return name, into.Import(ctx, name, reader)
}

func (i image) archive(to io.Writer) error {
	archive := tar.NewWriter(to)
	// Some packages that the executable may link make a temporary folder as they load.
	if err := archive.WriteHeader(&tar.Header{Name: "tmp/", Typeflag: tar.TypeDir, Mode: 0o1777}); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(i)) {
		if err := addFile(archive, name, i[name]); err != nil {
			return err
		}
	}
	return archive.Close()
}

func addFile(archive *tar.Writer, name, source string) error {
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if err := archive.WriteHeader(&tar.Header{Name: name[1:], Mode: 0o755, Size: info.Size()}); err != nil {
		return err
	}
	_, err = io.Copy(archive, file)
	return err
}
