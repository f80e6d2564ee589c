// Package readonly lets mcosim start where neither the cache nor the temporary folder is writable.
//
// envtest makes a folder in one of the two when it is linked in, and panics if it cannot. Go
// initialises packages in the order of their paths, so this one comes first, as long as it needs
// no library that envtest's own package does not.
package readonly

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/mcosim/mcosim/internal/exit"
)

const (
	envtestFolder = "kubebuilder-envtest"
	// sharedMemory is writable even in a container whose root is not.
	sharedMemory = "/dev/shm"
)

var undo = func() {}

func init() {
	usable := func(dir string) bool { return os.MkdirAll(filepath.Join(dir, envtestFolder), 0o750) == nil }
	if cache, err := os.UserCacheDir(); err == nil && usable(cache) || usable(os.TempDir()) {
		return
	}
	own := os.TempDir()
	for _, dir := range []string{sharedMemory, "/tmp", "/var/tmp"} {
		if usable(dir) {
			_ = os.Setenv("TMPDIR", dir) // the name and the value are valid
			undo = func() { _ = os.Setenv("TMPDIR", own) }
			return
		}
	}
	fmt.Fprintln(os.Stderr, "mcosim: no folder is writable, not even "+sharedMemory+"\nSet TMPDIR to one that is")
	os.Exit(int(exit.Environment))
}

// Undo gives TMPDIR its value back. It is for the init of a package that imports envtest.
func Undo() { undo() }
