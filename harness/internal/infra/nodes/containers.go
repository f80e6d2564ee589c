package nodes

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcosim/mcosim/fakenode"
	"github.com/mcosim/mcosim/harness/internal/infra/engine"
	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/internal/machine"
)

const (
	// engineTimeout only reports a hang: an engine's calls take well under a second.
	engineTimeout = 2 * time.Minute
	// engineCalls bounds the calls in flight, so that none times out in a queue.
	engineCalls = 8
)

// containerRuntime runs a container for each machine. It does the engine's slow
// work in the background, so that machines boot and go away side by side.
type containerRuntime struct {
	name   string
	owner  *owner.Owner
	engine engine.Engine
	image  string
	// confinement is nil unless machines run a real daemon.
	confinement *confinement

	serial     atomic.Int64
	slots      chan struct{}
	background sync.WaitGroup
	// probe stays until Close, so that no other run prunes the image.
	probe *containerMachine
}

func openContainers(ctx context.Context, name, daemon string, o *owner.Owner, progress io.Writer) (Runtime, error) {
	ctx, cancel := withEngineTimeout(ctx)
	defer cancel()
	open := map[string]func(context.Context, *owner.Owner) (engine.Engine, error){
		Podman: engine.OpenPodman, Docker: engine.OpenDocker, Process: engine.Sandboxes,
	}
	e, err := open[name](ctx, o)
	if err != nil {
		return nil, err
	}
	r := &containerRuntime{name: name, owner: o, engine: e, slots: make(chan struct{}, engineCalls)}
	if err := r.prepare(ctx, daemon, progress); err != nil {
		_ = r.Close()
		return nil, err
	}
	return r, nil
}

func withEngineTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, engineTimeout, fmt.Errorf("no answer from the engine in %v", engineTimeout))
}

// prepare loads the image, and proves that a container can run it and reach us.
func (r *containerRuntime) prepare(ctx context.Context, daemon string, progress io.Writer) error {
	// What a dead owner left is no reason to fail this run.
	_ = r.engine.RemoveOwned(ctx, r.owner.Dead)
	image, err := nodeImage(progress)
	if err != nil {
		return err
	}
	if daemon != "" {
		if r.confinement, err = confine(ctx, daemon, image, r.name == Process); err != nil {
			return err
		}
	}
	if r.name != Process {
		if r.image, err = image.load(ctx, r.engine, progress); err != nil {
			return fmt.Errorf("build the node image: %w", err)
		}
	}
	if r.probe, err = r.create(machine.Spec{Name: "probe"}, Wiring{}); err != nil {
		return err
	}
	return r.probe.up(ctx)
}

func (r *containerRuntime) Name() string { return r.name }
func (r *containerRuntime) Remote() bool { return true }

func (r *containerRuntime) Create(_ context.Context, spec machine.Spec, wiring Wiring) (Machine, error) {
	m, err := r.create(spec, wiring)
	if err != nil {
		return nil, err
	}
	return m, nil
}

func (r *containerRuntime) create(spec machine.Spec, wiring Wiring) (*containerMachine, error) {
	port, err := listen()
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("mcosim-%s-%d-%s", r.owner.ID(), r.serial.Add(1), plainName(spec.Name))
	m := &containerMachine{runtime: r, spec: spec, name: name, port: port, signal: wiring.Signal}
	m.then(func(ctx context.Context) (err error) {
		container := engine.Spec{
			Name:    name,
			Image:   r.image,
			Command: []string{entryPoint, port.listener.Addr().String(), diskDir},
			Env:     map[string]string{fakenode.TokenVariable: port.token, "LD_LIBRARY_PATH": libraryDir},
			Disk:    diskDir,
		}
		if r.confinement != nil {
			addresses := append([]string{port.listener.Addr().String()}, wiring.Servers...)
			if m.relays, err = r.confinement.apply(&container, m.relayDir(), addresses); err != nil {
				return err
			}
		}
		if m.container, err = r.engine.Create(ctx, container); err != nil {
			return err
		}
		return m.boot(ctx, m.container.Start)
	})
	return m, nil
}

// call runs work against the engine. No caller can cancel it: an engine that is
// cut off half-way goes on, and makes a container after the last sweep.
func (r *containerRuntime) call(work func(context.Context) error) error {
	r.slots <- struct{}{}
	defer func() { <-r.slots }()
	ctx, cancel := withEngineTimeout(context.Background())
	defer cancel()
	return work(ctx)
}

func (r *containerRuntime) Close() error {
	if r.probe != nil {
		_ = r.probe.Close()
	}
	r.background.Wait()
	return r.call(r.engine.Close)
}

var errClosed = errors.New("the machine was removed")
