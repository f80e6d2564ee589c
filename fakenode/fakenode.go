// Package fakenode is one machine: a host, with its disk, Ignition, deployments
// and kubelet, and on it the machine config daemon.
//
// It is exported for compatibility. Package harness is the supported way in.
package fakenode

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/fakenode/internal/daemon"
	"github.com/mcosim/mcosim/fakenode/internal/host"
	"github.com/mcosim/mcosim/fakenode/internal/upstream"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/sim/release"
)

type (
	// Spec is a machine as it leaves the factory.
	Spec = machine.Spec
	// Control is the channel through which one boot of a machine is driven.
	Control = machine.Control
	// StepRequest tells a machine to run its next step.
	StepRequest = machine.StepRequest
	// StepResult says what a step did and what the machine waits for.
	StepResult = machine.StepResult
	// Wait is what must happen before a machine's next step.
	Wait = machine.Wait
	// Edit is a change made by hand.
	Edit = machine.Edit
	// File is a file on a machine's disk.
	File = machine.File
	// Snapshot is a machine's state at one moment.
	Snapshot = machine.Snapshot
	// Disk is all of a machine that survives a boot.
	Disk = host.Disk
)

// FirstStep is the step with which every boot starts.
const FirstStep = machine.StepBoot

// What a machine can wait for.
const (
	WaitBusy     = machine.WaitBusy
	WaitDeadline = machine.WaitDeadline
	WaitRetry    = machine.WaitRetry
	WaitIdle     = machine.WaitIdle
	WaitReboot   = machine.WaitReboot
	WaitHalted   = machine.WaitHalted
)

// Steps returns the name of every step.
func Steps() []string { return machine.Steps() }

// MemoryDisk returns an empty disk that is held in memory.
func MemoryDisk() Disk { return host.MemoryDisk() }

// OpenDisk returns the disk that is kept in a folder, which it makes if need be.
// Nothing done to the disk can reach outside that folder.
func OpenDisk(dir string) (Disk, error) { return host.OpenDisk(dir) }

// Host is all that a machine has of the world.
type Host struct {
	Disk Disk
	// HTTP reaches the config server.
	HTTP http.RoundTripper
	// Connect makes an API client from the kubeconfig that the machine was served.
	Connect func(kubeconfig []byte) (client.Client, error)
}

// PowerOn starts one boot of a machine. After WaitReboot or a power cut, drop
// the Control and call PowerOn again with the same disk.
//
// A StepRequest that names no programs runs those of the boot image's release.
func PowerOn(spec Spec, hardware Host) Control { return powerOn(spec, hardware, launcher{}) }

func powerOn(spec Spec, hardware Host, l launcher) Control {
	return &boot{Boot: host.PowerOn(spec, host.Hardware(hardware), l), image: spec.Image.OSImage, confined: l.root != nil}
}

type boot struct {
	*host.Boot
	image    string
	confined bool
}

func (b *boot) Step(ctx context.Context, request StepRequest) (StepResult, error) {
	if request.Programs.FirstBoot == nil {
		p, err := release.Load(strings.TrimPrefix(b.image, "boot-image-"))
		if err != nil {
			return StepResult{}, fmt.Errorf("the request names no programs, and the boot image no release: %w", err)
		}
		request.Programs = machine.Programs{FirstBoot: machine.ProgramOf(p), Daemon: machine.ProgramOf(p)}
	}
	if (request.Programs.FirstBoot.Binary || request.Programs.Daemon != nil && request.Programs.Daemon.Binary) && !b.confined {
		return StepResult{}, errors.New("a real daemon runs only on a confined machine")
	}
	return b.Boot.Step(ctx, request)
}

// launcher has a root only on a confined machine.
type launcher struct{ root *upstream.Root }

func (l launcher) FirstBoot(h *host.Host, program *machine.Program) host.Process {
	// Any other command belongs to the boot image, and not to the build under test.
	if program.Binary && program.Release.Node.FirstBoot.Command == release.FirstBootRelease {
		return l.root.FirstBoot(h, &program.Release)
	}
	return daemon.FirstBoot(h, &program.Release)
}

func (l launcher) Daemon(h *host.Host, program *machine.Program, api client.Client) host.Process {
	if program.Binary {
		return l.root.Daemon(h, &program.Release, api)
	}
	return daemon.Start(h, &program.Release, api)
}
