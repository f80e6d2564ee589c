package upstream

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/mcosim/mcosim/internal/reexec"
)

// mounter is the name under which this executable runs itself to mount the
// templates. Go can start a child in a new namespace, but not mount there.
const mounter = "mcosim-mount-templates"

func init() {
	reexec.Handle(mounter, func(args []string) int {
		fmt.Fprintln(os.Stderr, mountAndExec(args[0], args[1:]))
		return mountFailed
	})
}

// withPrivateTemplates returns a command for which, alone, fixedTemplates is templates.
func withPrivateTemplates(templates, binary string, args []string) (*exec.Cmd, error) {
	cmd, err := reexec.Command(mounter, append([]string{templates, binary}, args...)...)
	// With Unshareflags, Go also makes every mount private, so none reaches the host.
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
	if os.Geteuid() != 0 {
		cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	return cmd, err
}

// mountAndExec returns only if it fails.
func mountAndExec(templates string, command []string) error {
	// The folder may itself be under /etc, which is about to be covered.
	source, err := os.Open(templates)
	if err != nil {
		return err
	}
	if err := syscall.Mount("tmpfs", "/etc", "tmpfs", 0, ""); err != nil {
		return fmt.Errorf("covering /etc: %w", err)
	}
	if err := os.MkdirAll(fixedTemplates, 0o755); err != nil {
		return err
	}
	if err := syscall.Mount(fmt.Sprint("/proc/self/fd/", source.Fd()), fixedTemplates, "", syscall.MS_BIND|syscall.MS_REC, ""); err != nil {
		return fmt.Errorf("mounting %s: %w", source.Name(), err)
	}
	return syscall.Exec(command[0], command, os.Environ())
}
