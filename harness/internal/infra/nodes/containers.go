package nodes

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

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

	mu sync.Mutex
	// spares are closed machines. To make a container takes longer than a whole case.
	spares []*containerMachine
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
	r.probe = r.create(machine.Spec{Name: "probe"}, Wiring{})
	return r.probe.up(ctx)
}

func (r *containerRuntime) Name() string { return r.name }
func (r *containerRuntime) Remote() bool { return true }

func (r *containerRuntime) Create(_ context.Context, spec machine.Spec, wiring Wiring) (Machine, error) {
	return r.create(spec, wiring), nil
}

func (r *containerRuntime) create(spec machine.Spec, wiring Wiring) *containerMachine {
	m := &containerMachine{runtime: r, spec: spec, signal: wiring.Signal}
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.spares, func(spare *containerMachine) bool { return spare.spec.Name == spec.Name }); i >= 0 {
		m.inherit(r.spares[i])
		r.spares = slices.Delete(r.spares, i, i+1)
	}
	m.queueCall(func(ctx context.Context) error { return m.powerOn(ctx, wiring.Servers) })
	return m
}

func (r *containerRuntime) park(m *containerMachine) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.spares = append(r.spares, m)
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
	for _, spare := range r.spares {
		spare.queue(spare.remove)
	}
	r.spares = nil
	r.background.Wait()
	return r.call(r.engine.Close)
}

var errClosed = errors.New("the machine was removed")
