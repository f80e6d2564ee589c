// Package sandbox runs a program as root of its own small world: private user,
// mount, process and network namespaces. It needs no engine and no privileges.
package sandbox

import (
	"context"
	"debug/elf"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/harness/internal/infra/sandbox/builder"
)

// Spec describes a sandbox.
type Spec = builder.Spec

// Check reports whether this host allows sandboxes. Its error ends with the cure.
func Check(ctx context.Context) error {
	root, err := os.MkdirTemp("", "mcosim-probe")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	cmd, err := Command(Spec{Root: root, Mounts: map[string]string{os.DevNull: os.DevNull}})
	if err == nil {
		err = owner.Run(ctx, cmd)
	}
	if err != nil {
		return fmt.Errorf("this host allows no private namespaces: %w\n"+
			"Set the sysctl user.max_user_namespaces above 0 and, on Ubuntu, kernel.apparmor_restrict_unprivileged_userns to 0. "+
			"In a Prow job, set nested_podman: true and ask for the capability nested-podman", err)
	}
	return nil
}

// Libraries returns the loader and the libraries that a binary needs, which are
// none if it is static. It asks the loader, and runs nothing of the binary itself.
func Libraries(ctx context.Context, binary string) ([]string, error) {
	loader, err := Loader(binary)
	if err != nil || loader == "" {
		return nil, err
	}
	files, err := loadedWith(ctx, loader, binary)
	return append([]string{loader}, files...), err
}

// loadedWith returns the libraries that a loader finds for a binary or a library.
func loadedWith(ctx context.Context, loader, binary string) (files []string, err error) {
	var list strings.Builder
	cmd := exec.Command(loader, "--list", binary)
	cmd.Stdout = &list
	if err := owner.Run(ctx, cmd); err != nil {
		return nil, fmt.Errorf("its libraries cannot be loaded: %w", err)
	}
	for _, found := range listedLibrary.FindAllStringSubmatch(list.String(), -1) {
		files = append(files, filepath.Clean(found[1]))
	}
	return files, nil
}

var listedLibrary = regexp.MustCompile(`(?m)=> (/.+) \(0x[0-9a-f]+\)$`)

// Loader returns the loader of a Linux binary, or "" if it is static.
func Loader(file string) (string, error) {
	binary, err := elf.Open(file)
	if err != nil {
		return "", err
	}
	defer binary.Close()
	for _, segment := range binary.Progs {
		if segment.Type == elf.PT_INTERP {
			name, err := io.ReadAll(segment.Open())
			return strings.TrimRight(string(name), "\x00"), err
		}
	}
	return "", nil
}
