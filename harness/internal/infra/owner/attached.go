package owner

import (
	"context"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// gracePeriod is how long a user's command gets to end after SIGTERM.
const gracePeriod = 5 * time.Second

// RunAttached runs a user's command as a shell would, with the terminal if this process has it, and
// returns the shell's exit status. The command and its children end at the latest with ctx or this process.
func RunAttached(ctx context.Context, cmd *exec.Cmd) (status int, err error) {
	terminal := int(os.Stdin.Fd())
	if group, err := unix.IoctlGetInt(terminal, unix.TIOCGPGRP); err == nil && group == syscall.Getpgrp() {
		cmd.SysProcAttr = &syscall.SysProcAttr{Foreground: true, Ctty: terminal}
		signal.Ignore(syscall.SIGTSTP)                                 // the command inherits this, since nobody could resume it after Ctrl-Z
		defer unix.IoctlSetPointerInt(terminal, unix.TIOCSPGRP, group) //nolint:errcheck // the terminal may be gone
	}
	p, err := start(cmd)
	// In the background, this process still writes to the terminal, and at last takes it back.
	signal.Ignore(syscall.SIGTTOU)
	if err != nil {
		return 0, err
	}
	select {
	case <-p.done:
	case <-ctx.Done():
		_ = cmd.Process.Signal(syscall.SIGTERM)
		defer time.AfterFunc(gracePeriod, p.Stop).Stop()
		<-p.done
		return 0, context.Cause(ctx)
	}
	if end, _ := cmd.ProcessState.Sys().(syscall.WaitStatus); end.Signaled() {
		return 128 + int(end.Signal()), nil
	}
	return cmd.ProcessState.ExitCode(), nil
}
