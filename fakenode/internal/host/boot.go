package host

import (
	"context"
	"errors"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/machine"
)

// Hardware is all that a machine has of the world.
type Hardware struct {
	Disk Disk
	// HTTP reaches the config server.
	HTTP http.RoundTripper
	// Connect makes an API client from the kubeconfig that the machine was served.
	Connect func(kubeconfig []byte) (client.Client, error)
}

// Launcher starts the programs of the Machine Config Operator on a host.
type Launcher interface {
	FirstBoot(h *Host, program *machine.Program) Process
	Daemon(h *Host, program *machine.Program, api client.Client) Process
}

// Process is a running program. It runs every step that is not the host's.
type Process interface {
	// Step runs the named step or, given an injected error, fails it. An error ends the process.
	Step(ctx context.Context, name string, injected error) (machine.StepResult, error)
}

// RealTime is a Process that goes on between its steps.
type RealTime interface {
	Process
	// Notice tells it that something which it watches has changed.
	Notice()
	Pause(paused bool)
	// Kill ends it at once.
	Kill()
}

// Boot is a host from power on to power off.
type Boot struct {
	host     *Host
	hardware Hardware
	launcher Launcher
	programs machine.Programs

	// last is the previous step's result, which names the running step.
	last     machine.StepResult
	failures machine.BackOff
	// requested is what Edits have asked for since the last Step.
	requested interruption
	// fatal is a loss of the API server, which ends the run.
	fatal error

	served  []byte
	api     client.Client
	process Process
	// pod is what the running daemon was started from, or nil if there is none.
	pod *corev1.PodTemplateSpec
}

// PowerOn starts one boot.
func PowerOn(spec machine.Spec, hardware Hardware, launcher Launcher) *Boot {
	h := &Host{spec: spec, disk: guardedDisk{Disk: hardware.Disk}, loaded: map[string]map[string]machine.File{}}
	return &Boot{host: h, hardware: hardware, launcher: launcher, last: machine.Then(machine.StepBoot)}
}

// step is a piece of the host's own work, and what follows if it fails.
type step struct {
	run  func(*Boot, context.Context) (machine.StepResult, error)
	fail func(*Boot, error) machine.StepResult
}

var steps = map[string]step{
	machine.StepBoot:        {(*Boot).boot, (*Boot).halt},
	machine.StepServe:       {(*Boot).fetchIgnition, (*Boot).tryAgain},
	machine.StepIgnition:    {(*Boot).runIgnition, (*Boot).halt},
	machine.StepFirstBoot:   {(*Boot).startFirstBoot, (*Boot).halt},
	machine.StepKubelet:     {(*Boot).startKubelet, (*Boot).tryAgain},
	machine.StepAwaitDaemon: {(*Boot).startDaemon, (*Boot).tryAgain},
	machine.StepFinalize:    {(*Boot).finalize, (*Boot).loseStaged},
}

// Step implements machine.Control.
func (b *Boot) Step(ctx context.Context, request machine.StepRequest) (machine.StepResult, error) {
	b.host.Lock()
	defer b.host.Unlock()
	h := b.host
	h.now, h.progressed, b.programs, b.fatal = request.Now, false, request.Programs, nil
	h.standing = request.Standing
	if err := h.loadState(); err != nil {
		return machine.StepResult{}, err
	}
	var injected error
	if request.Fail != "" {
		injected = errors.New(request.Fail)
	}
	if process, ok := b.process.(RealTime); ok && request.Event {
		process.Notice()
	}
	result := b.run(ctx, injected)
	if h.shuttingDown && slices.Contains([]machine.Wait{machine.WaitIdle, machine.WaitRetry, machine.WaitDeadline}, result.Wait) {
		result.Next, result.Wait, result.After = machine.StepFinalize, machine.WaitBusy, shutdownTime
		result.Underway, result.Working = false, false
	}
	log := h.flushJournal()
	result.Errors, h.errorLines = h.errorLines, nil
	if err := b.fault(); err != nil {
		return machine.StepResult{}, err
	}
	b.last = machine.StepResult{Next: result.Next, Wait: result.Wait, After: result.After}
	result.Log, result.Progressed, result.FirstBoot = log, result.Progressed || h.progressed, !h.state.Joined
	result.Refused, h.refused = h.refused, nil
	return result, nil
}

func (b *Boot) run(ctx context.Context, injected error) machine.StepResult {
	s, own := steps[b.last.Next]
	switch {
	case b.last.Wait == machine.WaitReboot:
		return b.last
	case b.requested != interruption{}:
		return b.interrupt()
	case b.last.Wait == machine.WaitHalted:
		return b.last
	case !own && b.pod == nil:
		return b.stepFirstBoot(ctx, injected)
	case !own:
		return b.stepDaemon(ctx, injected)
	case injected != nil:
		return s.fail(b, injected)
	}
	result, err := s.run(b, ctx)
	if err != nil {
		return s.fail(b, err)
	}
	return result
}

func (b *Boot) fault() error {
	if err := errors.Join(b.host.Fault(), b.fatal); err != nil {
		return exit.Environment.Errorf("node %s: %w", b.host.Name(), err)
	}
	return nil
}

// halt ends a boot that cannot go on, as a failed unit does that all else needs.
func (b *Boot) halt(err error) machine.StepResult {
	b.stopProcess()
	b.host.LogErrorf("Boot stopped at %s: %v", b.last.Next, err)
	return machine.StepResult{Next: machine.StepBoot, Wait: machine.WaitHalted}
}

func (b *Boot) tryAgain(err error) machine.StepResult {
	b.host.LogErrorf("Will retry %s: %v", b.last.Next, err)
	return b.failures.Retry(b.last.Next)
}
