package builder

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/mcosim/mcosim/internal/reexec"
)

func init() {
	reexec.Handle(Name, func(args []string) int {
		var spec Spec
		err := json.Unmarshal([]byte(args[0]), &spec)
		if err == nil {
			err = enter(spec)
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			return 1
		}
		return 0
	})
}

// enter runs during init, and so on the one thread whose capabilities the command inherits.
func enter(spec Spec) error {
	if os.Getpid() != 1 {
		return errors.New("not in namespaces of its own")
	}
	if err := errors.Join(unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""), unix.Mount(spec.Root, spec.Root, "", unix.MS_BIND, "")); err != nil {
		return fmt.Errorf("mounting the root: %w", err)
	}
	root, err := os.OpenRoot(spec.Root)
	if err != nil {
		return err
	}
	for _, target := range slices.Sorted(maps.Keys(spec.Mounts)) {
		if err := bind(root, "."+target, spec.Mounts[target]); err != nil {
			return fmt.Errorf("mounting %s: %w", target, err)
		}
	}
	for _, do := range []func() error{
		func() error { return unix.Chdir(spec.Root) },
		func() error { return unix.PivotRoot(".", ".") },
		func() error { return unix.Unmount(".", unix.MNT_DETACH) },
		raiseLoopback, dropCapabilities,
	} {
		if err := do(); err != nil {
			return fmt.Errorf("entering the root: %w", err)
		}
	}
	if len(spec.Command) == 0 {
		return nil
	}
	return unix.Exec(spec.Command[0], spec.Command, os.Environ())
}

// bind finds its target through root alone, since an earlier program may have left links there.
func bind(root *os.Root, target, source string) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	folder, flags := filepath.Dir(target), os.O_CREATE
	if info.IsDir() {
		folder, flags = target, 0
	}
	var mounted unix.Statfs_t
	if err := errors.Join(root.MkdirAll(folder, 0o755), unix.Statfs(source, &mounted)); err != nil {
		return err
	}
	// A user namespace may not drop the restrictions that the source's mount has.
	kept := uintptr(mounted.Flags) & (unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC)
	for _, how := range []uintptr{unix.MS_BIND, unix.MS_BIND | unix.MS_REMOUNT | unix.MS_RDONLY | kept} {
		point, err := root.OpenFile(target, flags, 0o644)
		if err != nil {
			return err
		}
		if err := errors.Join(unix.Mount(source, fmt.Sprint("/proc/self/fd/", point.Fd()), "", how, ""), point.Close()); err != nil {
			return err
		}
		flags = 0
	}
	return nil
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

// dropCapabilities keeps what it takes to be root of a folder. Above all, the command cannot mount.
func dropCapabilities() error {
	for capability := uintptr(0); ; capability++ {
		if capability == unix.CAP_DAC_OVERRIDE || capability == unix.CAP_SYS_CHROOT {
			continue
		}
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); errors.Is(err, unix.EINVAL) {
			return unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) // there are no more
		} else if err != nil {
			return err
		}
	}
}
