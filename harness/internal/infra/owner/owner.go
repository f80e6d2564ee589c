// Package owner makes sure that nothing outlives a run.
//
// A run claims a temporary folder and holds a lock in it for as long as it
// lives. Its child processes end when it does, however it ends. What is not a
// process carries its ID, so that a later run can tell what a dead one left.
package owner

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/mcosim/mcosim/internal/exit"
)

// Label is the key under which containers and volumes carry their owner's ID.
const Label = "mcosim.dev/owner"

const (
	folderPrefix = "mcosim-"
	lockName     = "owner.lock"
)

var idPattern = regexp.MustCompile(`^[0-9a-f]{6}-[a-z2-7]{8}$`)

// Owner is one run's claim on a temporary folder and on all that carries its ID.
type Owner struct {
	base string // the system's temporary folder
	id   string
	lock *flock.Flock

	mu       sync.Mutex
	children []*Process
	cleanups []*Cleanup
}

// Claim creates an owner, and removes what dead owners left behind.
func Claim() (*Owner, error) {
	o, err := claim()
	if err != nil {
		return nil, exit.Environment.Errorf("create a temporary folder: %w\nSet TMPDIR to a writable folder with free space", err)
	}
	o.sweep()
	return o, nil
}

func claim() (*Owner, error) {
	base, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	place, err := placeOf(base)
	if err != nil {
		return nil, err
	}
	// Unlocked, a folder looks like a dead owner's. So it gets the name that sweeps look for only once it is locked.
	draft, err := os.MkdirTemp(base, folderPrefix+"new-")
	if err != nil {
		return nil, err
	}
	o := &Owner{base: base, id: place + "-" + strings.ToLower(rand.Text()[:8]), lock: flock.New(filepath.Join(draft, lockName))}
	if err = o.lock.Lock(); err == nil {
		err = os.Rename(draft, o.Dir())
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(draft), o.lock.Close())
	}
	return o, nil
}

// placeOf identifies where an owner's lock can be seen. A container engine may
// serve several hosts or sandboxes, whose owners must not judge one another.
func placeOf(base string) (string, error) {
	var stat syscall.Stat_t
	if err := syscall.Stat(base, &stat); err != nil {
		return "", &fs.PathError{Op: "stat", Path: base, Err: err}
	}
	host, err := os.Hostname()
	sum := sha256.Sum256(fmt.Append(nil, host, os.Geteuid(), stat.Dev, stat.Ino))
	return fmt.Sprintf("%x", sum[:3]), err
}

// ID returns a name for the owner that is valid in labels and host names.
func (o *Owner) ID() string { return o.id }

// Dir returns the owner's private temporary folder.
func (o *Owner) Dir() string { return o.dirOf(o.id) }

func (o *Owner) dirOf(id string) string { return filepath.Join(o.base, folderPrefix+id) }

// Dead reports whether id belongs to an owner that is certain to have ended.
func (o *Owner) Dead(id string) bool {
	place, _, _ := strings.Cut(o.id, "-")
	if !idPattern.MatchString(id) || !strings.HasPrefix(id, place) {
		return false
	}
	lock := flock.New(filepath.Join(o.dirOf(id), lockName), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return free || errors.Is(err, fs.ErrNotExist)
}

// Close stops the owner's processes, runs its clean-ups and removes its folder.
func (o *Owner) Close() error {
	o.mu.Lock()
	children, cleanups := o.children, o.cleanups
	o.children, o.cleanups = nil, nil
	o.mu.Unlock()

	for _, child := range slices.Backward(children) {
		child.Stop()
	}
	var errs []error
	for _, cleanup := range slices.Backward(cleanups) {
		errs = append(errs, cleanup.Run())
	}
	return errors.Join(append(errs, RemoveAll(o.Dir()), o.lock.Close())...)
}

// sweep does its best: another run's debris is no reason to fail this one.
func (o *Owner) sweep() {
	entries, _ := os.ReadDir(o.base)
	for _, entry := range entries {
		id, ours := strings.CutPrefix(entry.Name(), folderPrefix)
		if ours && id != o.id && idPattern.MatchString(id) && isPrivate(entry) {
			sweepFolder(o.dirOf(id))
		}
	}
}

// isPrivate reports whether only this user can have written to the folder.
func isPrivate(entry fs.DirEntry) bool {
	info, err := entry.Info()
	if err != nil || !info.IsDir() || info.Mode().Perm() != 0o700 {
		return false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}

func sweepFolder(dir string) {
	lock := flock.New(filepath.Join(dir, lockName))
	defer lock.Close()
	if free, _ := lock.TryLock(); !free {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), cleanupPrefix) {
			continue
		}
		if script, err := os.ReadFile(filepath.Join(dir, entry.Name())); err == nil {
			_ = RunScript(context.Background(), string(script))
		}
	}
	_ = RemoveAll(dir)
}

// RemoveAll also removes folders that a sandboxed program has left read-only. It follows no link.
func RemoveAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = root.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
