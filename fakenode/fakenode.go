// Package fakenode is one machine: a host, with its disk, Ignition, deployments
// and kubelet, and on it the machine config daemon.
package fakenode

import (
	"context"
	"errors"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/fakenode/internal/daemon"
	"github.com/mcosim/mcosim/fakenode/internal/host"
	"github.com/mcosim/mcosim/fakenode/internal/shim"
	"github.com/mcosim/mcosim/fakenode/internal/upstream"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/release"
)

// Disk is all of a machine that survives a boot.
type Disk = host.Disk

// MemoryDisk returns an empty disk that is held in memory.
func MemoryDisk() Disk { return host.MemoryDisk() }

// OpenDisk returns the disk that is kept in a folder, which it makes if need be.
// Nothing done to the disk can reach outside that folder.
func OpenDisk(dir string) (Disk, error) { return host.OpenDisk(dir) }

// Hardware is all that a machine has of the world.
type Hardware = host.Hardware

// PowerOn starts one boot of a machine that runs the model's daemon. After WaitReboot
// or a power cut, drop the Control and call PowerOn again with the same disk.
func PowerOn(spec machine.Spec, hardware Hardware) machine.Control {
	return unconfined{control{host.PowerOn(spec, hardware, launcher{})}}
}

// control is a boot that also takes a user's commands.
type control struct{ *host.Boot }

func (c control) Exec(ctx context.Context, command machine.Command) (output machine.Output, err error) {
	err = c.ByHand(func(h *host.Host) { output = shim.Exec(ctx, h, command) })
	return output, err
}

// unconfined is a boot in the harness's own process.
type unconfined struct{ machine.Control }

func (u unconfined) Step(ctx context.Context, request machine.StepRequest) (machine.StepResult, error) {
	if program := request.Programs.FirstBoot; program != nil && program.Binary {
		return machine.StepResult{}, errors.New("a real daemon runs only on a confined machine")
	}
	return u.Control.Step(ctx, request)
}

// launcher has a root only on a confined machine.
type launcher struct{ root *upstream.Root }

func (l launcher) FirstBoot(h *host.Host, program *machine.Program) host.Process {
	// Any other command belongs to the boot image, and not to the build under test.
	if program.Binary && program.Release.Node.FirstBoot.Command == release.FirstBootRelease {
		return l.root.FirstBoot(h, program)
	}
	return daemon.FirstBoot(h, &program.Release)
}

func (l launcher) Daemon(h *host.Host, program *machine.Program, api client.Client) host.Process {
	if program.Binary {
		return l.root.Daemon(h, program, api)
	}
	return daemon.Start(h, &program.Release, api)
}
