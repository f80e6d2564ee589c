// Package readonly lets mcosim start where the user's cache or the temporary folder is not writable.
//
// envtest makes a folder in one of the two when it is linked in, and panics if it cannot. Go
// initialises packages in the order of their paths, so this one comes first, as long as it needs
// no library that envtest's own package does not.
package readonly

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/mcosim/mcosim/internal/exit"
)

const (
	envtestFolder = "kubebuilder-envtest"
	// sharedMemory is writable even in a container whose root is not.
	sharedMemory = "/dev/shm"
)

var undo []func()

func init() {
	if cache, err := os.UserCacheDir(); err == nil && usable(cache) {
		return
	}
	// envtest would take a folder that exists, even if only another user can write there.
	override("XDG_CACHE_HOME", os.DevNull)
	for _, dir := range []string{os.TempDir(), sharedMemory, "/tmp", "/var/tmp"} {
		if usable(dir) {
			override("TMPDIR", dir)
			return
		}
	}
	fmt.Fprintln(os.Stderr, "mcosim: no folder is writable, not even "+sharedMemory+"\nSet TMPDIR to one that is")
	os.Exit(int(exit.Environment))
}

func usable(dir string) bool {
	const readWriteSearch = 0o7
	dir = filepath.Join(dir, envtestFolder)
	return os.MkdirAll(dir, 0o750) == nil && syscall.Access(dir, readWriteSearch) == nil
}

// override ignores errors, since the names and the values are valid.
func override(name, value string) {
	if own, set := os.LookupEnv(name); set {
		undo = append(undo, func() { _ = os.Setenv(name, own) })
	} else {
		undo = append(undo, func() { _ = os.Unsetenv(name) })
	}
	_ = os.Setenv(name, value)
}

// Undo gives the environment its values back. It is for the init of a package that imports envtest.
func Undo() {
	for _, restore := range undo {
		restore()
	}
}
