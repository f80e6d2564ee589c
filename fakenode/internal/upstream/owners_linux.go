package upstream

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/mcosim/mcosim/fakenode/internal/host"
)

// A confined machine may have only one real user, so the kernel would refuse to give a file to
// another. A seccomp filter hands each chown to the node instead, which notes the owner on the file.

// notification and response are the kernel's seccomp_notif and seccomp_notif_resp.
type (
	notification struct {
		id            uint64
		thread, flags uint32
		call, arch    uint32
		address       uint64
		args          [6]uint64
	}
	response struct {
		id    uint64
		value int64
		errno int32
		flags uint32
	}
)

// filtered is set once for a process, which lives for one boot.
var filtered sync.Once

// keepOwners answers the chown calls of every program that this process starts from now on.
func (r *Root) keepOwners(h *host.Host) (err error) {
	filtered.Do(func() {
		var listener uintptr
		if listener, err = filterChown(); err != nil {
			err = fmt.Errorf("installing the seccomp filter that keeps file owners, which takes Linux 5.7: %w", err)
			return
		}
		go r.answerChowns(h, listener)
	})
	return err
}

func filterChown() (listener uintptr, err error) {
	const jumpIf = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the number of the call
		{Code: jumpIf, K: unix.SYS_FCHOWN, Jt: 2},
		{Code: jumpIf, K: unix.SYS_FCHOWNAT, Jt: 1},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_USER_NOTIF},
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return 0, err
	}
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_TSYNC | unix.SECCOMP_FILTER_FLAG_TSYNC_ESRCH
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(program)))
	if errno != 0 {
		return 0, errno
	}
	return listener, nil
}

func (r *Root) answerChowns(h *host.Host, listener uintptr) {
	control := func(request uintptr, argument unsafe.Pointer) unix.Errno {
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, listener, request, uintptr(argument))
		return errno
	}
	for {
		var call notification
		if errno := control(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&call)); errno == unix.EINTR || errno == unix.ENOENT {
			continue
		} else if errno != 0 {
			return
		}
		answer, err := response{id: call.id}, chown(call)
		if err != nil {
			answer.errno = -int32(unix.EPERM)
		}
		// The answer is refused if the caller was killed or interrupted, and then a failure means nothing.
		if control(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&answer)) == 0 && err != nil {
			h.Lock()
			h.NoteFault(fmt.Errorf("%w: changing a file's owner: %w", host.ErrUnsupported, err))
			h.Unlock()
			r.Signal()
		}
	}
}

func chown(call notification) error {
	if call.call != unix.SYS_FCHOWN {
		return errors.New("fchownat is not supported")
	}
	file, err := openFileOf(int(call.thread), int(call.args[0]))
	if err != nil {
		return err
	}
	defer file.Close()
	owner := host.OwnerOf(file)
	for i, id := range []*int{&owner.UID, &owner.GID} {
		if wanted := uint32(call.args[1+i]); wanted != ^uint32(0) {
			*id = int(wanted)
		}
	}
	return host.SetOwner(file, owner)
}

// openFileOf opens a descriptor of the daemon's. A container has /proc and may forbid pidfd_getfd; a sandbox has no /proc.
func openFileOf(thread, fd int) (*os.File, error) {
	if file, err := os.Open(fmt.Sprintf("/proc/%d/fd/%d", thread, fd)); err == nil {
		return file, nil
	}
	daemon, err := unix.Getpgid(thread) // the daemon leads its group
	if err != nil {
		return nil, err
	}
	process, err := unix.PidfdOpen(daemon, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(process)
	if fd, err = unix.PidfdGetfd(process, fd, 0); err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), ""), nil
}
