package fakenode_test

import (
	"context"
	"io"
	"io/fs"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/fakenode"
	"github.com/mcosim/mcosim/sim/release"
)

// The released types are now aliases of internal ones, which apidiff cannot follow.
// This file uses each as it was released, so a break stops the tests from compiling.

type releasedControl interface {
	Step(context.Context, fakenode.StepRequest) (fakenode.StepResult, error)
	Edit(context.Context, fakenode.Edit) error
	Inspect(context.Context) (fakenode.Snapshot, error)
}

type releasedDisk interface {
	Read(string) (fakenode.File, error)
	Write(string, fakenode.File) error
	Append(string, []byte) error
	Remove(string) error
	List(string) ([]string, error)
	Close() error
}

// Both ways, since a program may implement an interface as well as call it.
var (
	_ fakenode.Control = releasedControl(nil)
	_ releasedControl  = fakenode.Control(nil)
	_ fakenode.Disk    = releasedDisk(nil)
	_ releasedDisk     = fakenode.Host{}.Disk
)

var (
	_ func() fakenode.Disk                                              = fakenode.MemoryDisk
	_ func(string) (fakenode.Disk, error)                               = fakenode.OpenDisk
	_ func(fakenode.Spec, fakenode.Host) fakenode.Control               = fakenode.PowerOn
	_ func(io.ReadWriteCloser, fakenode.Spec) (fakenode.Control, error) = fakenode.Remote
	_ func(*mcfgv1.MachineConfig) []string                              = fakenode.Snapshot{}.Disagreements
)

var (
	_ = fakenode.File{Contents: []byte{}, Mode: fs.FileMode(0)}
	_ = fakenode.Spec{Name: "", Labels: map[string]string{}, Image: release.BootImage{}, ConfigURL: "", Seed: uint64(0)}
	_ = fakenode.Edit{
		Write: map[string]fakenode.File{}, Remove: []string{}, DeleteArgs: []string{}, AppendArgs: []string{}, RestartDaemon: true, Reboot: true,
	}
	_ = fakenode.Snapshot{
		BootID: "", OSImage: "", Cmdline: []string{}, BaseCmdline: []string{}, Files: map[string]fakenode.File{}, Delivered: []string{},
	}
	_ = fakenode.StepResult{
		Next: "", Wait: fakenode.Wait(""), After: time.Second, Log: []string{}, Progressed: true, FirstBoot: true, LastWrite: "",
	}
	_ = fakenode.StepRequest{Now: time.Time{}, Fail: ""} == fakenode.StepRequest{}
	_ = []fakenode.Wait{
		fakenode.WaitBusy, fakenode.WaitDeadline, fakenode.WaitRetry, fakenode.WaitIdle, fakenode.WaitReboot, fakenode.WaitHalted,
	}
)
