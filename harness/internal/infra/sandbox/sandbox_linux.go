package sandbox

import (
	"encoding/json"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/mcosim/mcosim/harness/internal/infra/sandbox/builder"
	"github.com/mcosim/mcosim/internal/reexec"
)

// Command returns the command that runs a sandbox. Start it through an owner.
func Command(spec Spec) (*exec.Cmd, error) {
	env := spec.Env
	spec.Env = nil // other users can read a command line
	data, err := json.Marshal(spec)
	if err != nil {
		return nil, err
	}
	cmd, err := reexec.Command(builder.Name, string(data))
	cmd.Env = append([]string{}, env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Setsid:      true,
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
	return cmd, err
}
