// Package binaries finds kube-apiserver and etcd, or gets them once into the
// user's cache.
package binaries

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/mcosim/mcosim/internal/exit"
)

// Names of the binaries.
const (
	APIServer = "kube-apiserver"
	Etcd      = "etcd"
	kubectl   = "kubectl"
)

const cure = "Set KUBEBUILDER_ASSETS to a folder that holds kube-apiserver and etcd"

// CacheDir returns the folder in which mcosim keeps things between runs: MCOSIM_CACHE, which may not
// exist yet, or else a folder in the user's cache. A user with no home, as in a CI pod, gets a temporary folder.
func CacheDir() (string, error) {
	if dir := os.Getenv("MCOSIM_CACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if dir = filepath.Join(dir, "mcosim"); err == nil && os.MkdirAll(dir, 0o755) == nil {
		return dir, nil
	}
	return temporaryCache()
}

// temporaryCache refuses a folder that another user could have filled, since mcosim runs what is in it.
func temporaryCache() (string, error) {
	// A name that began with "mcosim-" would be swept up as a dead run's folder.
	dir := filepath.Join(os.TempDir(), fmt.Sprint("mcosim_cache_", os.Geteuid()))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	var stat syscall.Stat_t
	if syscall.Lstat(dir, &stat) != nil || int(stat.Uid) != os.Geteuid() || stat.Mode&(syscall.S_IFMT|0o077) != syscall.S_IFDIR {
		return "", fmt.Errorf("%s is not a private folder of yours", dir)
	}
	return filepath.Abs(dir)
}

func binDir(cache string) string {
	return filepath.Join(cache, "control-plane-"+runtime.GOOS+"-"+runtime.GOARCH)
}

// Find returns the folder that holds the binaries, or "" if Ensure has yet to
// get them. It looks in KUBEBUILDER_ASSETS, the cache and PATH, in that order.
func Find() (string, error) {
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" {
		if err := complete(dir); err != nil {
			return "", exit.Environment.Errorf("KUBEBUILDER_ASSETS: %w\n%s, or unset it", err, cure)
		}
		return filepath.Abs(dir)
	}
	dirs := filepath.SplitList(os.Getenv("PATH"))
	if cache, err := CacheDir(); err == nil {
		dirs = append([]string{binDir(cache)}, dirs...)
	}
	for _, dir := range dirs {
		if filepath.IsAbs(dir) && complete(dir) == nil {
			return dir, nil
		}
	}
	return "", nil
}

func complete(dir string) error {
	for _, name := range []string{APIServer, Etcd} {
		if _, err := exec.LookPath(dir + string(filepath.Separator) + name); err != nil {
			return fmt.Errorf("%s has no executable %s", dir, name)
		}
	}
	return nil
}

// Ensure returns the folder that holds the binaries, and gets them first if
// Find finds none. Several processes may call it at once.
func Ensure(ctx context.Context, progress io.Writer) (string, error) {
	return ensure(ctx, progress, allSources())
}

func allSources() []source {
	return []source{fromPath(), fromConda(), fromEnvtest(""), fromGoModules()}
}

// Repair is Ensure, and gets the cache's binaries again if they do not run.
func Repair(ctx context.Context, progress io.Writer) (string, error) {
	return repair(ctx, progress, allSources())
}

func repair(ctx context.Context, progress io.Writer, sources []source) (string, error) {
	if dir, _ := Find(); Blame(ctx, dir) != nil {
		fmt.Fprintf(progress, "The binaries in %s are damaged\n", dir)
		if err := os.RemoveAll(dir); err != nil {
			return "", unusableCache(err)
		}
	}
	return ensure(ctx, progress, sources)
}

func inCache(dir string) bool {
	cache, err := CacheDir()
	return err == nil && dir == binDir(cache)
}

func tryOut(ctx context.Context, dir string) error {
	for _, name := range []string{APIServer, Etcd} {
		if _, err := Version(ctx, dir, name); err != nil {
			return fmt.Errorf("%s does not run: %w", filepath.Join(dir, name), err)
		}
	}
	return nil
}

// Blame returns the error, with its cure, if dir is the cache and a binary there does not run at all.
// Otherwise it returns nil.
func Blame(ctx context.Context, dir string) error {
	if !inCache(dir) {
		return nil
	}
	if err := tryOut(ctx, dir); err != nil && ctx.Err() == nil {
		return exit.Environment.Errorf("%w\nThe cache is damaged; mcosim setup repairs it", err)
	}
	return nil
}

// A source puts the binaries somewhere under an empty work folder, and says where.
type source struct {
	name string
	// megabytes is the free space that it needs while it works.
	megabytes uint64
	get       func(ctx context.Context, work string, progress io.Writer) (dir string, err error)
}

func ensure(ctx context.Context, progress io.Writer, sources []source) (string, error) {
	if dir, err := Find(); dir != "" || err != nil {
		return dir, err
	}
	if progress == nil {
		progress = io.Discard
	}
	cache, err := CacheDir()
	if err != nil {
		return "", unusableCache(err)
	}
	lock, err := lockCache(ctx, cache, progress)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if complete(binDir(cache)) == nil {
		return binDir(cache), nil
	}

	fmt.Fprintf(progress, "Getting kube-apiserver and etcd, once, into %s\n", cache)
	var tried strings.Builder
	for _, source := range sources {
		err := install(ctx, source, cache, progress)
		switch {
		case err == nil:
			return binDir(cache), nil
		case ctx.Err() != nil:
			return "", context.Cause(ctx)
		case diskFull(err):
			return "", unusableCache(fmt.Errorf("%s: %w", source.name, err))
		}
		fmt.Fprintf(&tried, "  %s: %v\n", source.name, err)
	}
	return "", exit.Environment.Errorf("cannot get kube-apiserver and etcd; tried:\n%s%s, or install micromamba or Go and run mcosim setup with network access", &tried, cure)
}

// FreeMegabytes returns the space that this user can still fill in dir.
func FreeMegabytes(dir string) (uint64, error) {
	var stat syscall.Statfs_t
	err := syscall.Statfs(dir, &stat)
	return stat.Bavail * uint64(stat.Bsize) >> 20, err
}

// diskFull goes by the text, since most failures are those of child processes.
func diskFull(err error) bool {
	return strings.Contains(strings.ToLower(err.Error()), syscall.ENOSPC.Error())
}

func unusableCache(err error) error {
	return exit.Environment.Errorf("cannot put kube-apiserver and etcd in the cache: %w\n%s, or MCOSIM_CACHE to a writable folder with 2 GB free", err, cure)
}

func lockCache(ctx context.Context, cache string, progress io.Writer) (*flock.Flock, error) {
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return nil, unusableCache(err)
	}
	lock := flock.New(filepath.Join(cache, "setup.lock"), flock.SetFlag(os.O_CREATE|os.O_RDWR))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, unusableCache(err)
	}
	if !locked {
		fmt.Fprintln(progress, "Waiting for another mcosim to get kube-apiserver and etcd")
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	return lock, err
}

// install fills the cache by one rename, so that an interrupted attempt leaves
// nothing that looks complete.
func install(ctx context.Context, from source, cache string, progress io.Writer) error {
	work := filepath.Join(cache, "setup.partial")
	staged := filepath.Join(work, "staged")
	defer os.RemoveAll(work)
	if err := errors.Join(os.RemoveAll(work), os.MkdirAll(staged, 0o755)); err != nil {
		return err
	}
	if free, err := FreeMegabytes(cache); err == nil && free < from.megabytes {
		return fmt.Errorf("%w: %s has %d MB free", syscall.ENOSPC, cache, free)
	}
	dir, err := from.get(ctx, work, progress)
	if err != nil {
		return err
	}
	for _, name := range []string{APIServer, Etcd, kubectl} {
		err := os.Rename(filepath.Join(dir, name), filepath.Join(staged, name))
		if err != nil && name != kubectl {
			return err
		}
	}
	if err := tryOut(ctx, staged); err != nil {
		return err
	}
	if err := os.RemoveAll(binDir(cache)); err != nil {
		return err
	}
	return os.Rename(staged, binDir(cache))
}
