package nodes

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/mcosim/mcosim/fakenode"
	"github.com/mcosim/mcosim/harness/internal/infra/engine"
	"github.com/mcosim/mcosim/internal/machine"
)

type containerMachine struct {
	runtime *containerRuntime
	spec    machine.Spec
	signal  func()
	closed  atomic.Bool

	// idle is closed when the background work has ended. Until then, that work
	// owns the fields below.
	idle      chan struct{}
	err       error
	name      string
	port      *port
	container engine.Container
	relays    []io.Closer
	conn      net.Conn
	control   *fakenode.RemoteControl
}

func (m *containerMachine) relayDir() string {
	return filepath.Join(m.runtime.owner.Dir(), m.name+"-relay")
}

// queue runs work in the background, once all earlier work has ended.
func (m *containerMachine) queue(work func()) {
	earlier, idle := m.idle, make(chan struct{})
	m.idle = idle
	m.runtime.background.Go(func() {
		defer close(idle)
		if earlier != nil {
			<-earlier
		}
		work()
	})
}

// queueCall queues a call of the engine. It is dropped if an earlier one has failed, or the machine is closed.
func (m *containerMachine) queueCall(work func(context.Context) error) {
	m.queue(func() {
		if m.err != nil {
			return
		}
		m.err = m.runtime.call(func(ctx context.Context) error {
			if m.closed.Load() {
				return errClosed
			}
			return work(ctx)
		})
	})
}

// powerOn makes the machine's container, unless it has inherited one.
func (m *containerMachine) powerOn(ctx context.Context, servers []string) (err error) {
	if m.container != nil {
		return m.boot(ctx, func(context.Context) error { return nil })
	}
	r := m.runtime
	m.name = fmt.Sprintf("mcosim-%s-%d-%s", r.owner.ID(), r.serial.Add(1), plainName(m.spec.Name))
	if m.port, err = listen(); err != nil {
		return err
	}
	address := m.port.listener.Addr().String()
	container := engine.Spec{
		Name:    m.name,
		Image:   r.image,
		Command: []string{entryPoint, address, diskDir},
		Env:     map[string]string{fakenode.TokenVariable: m.port.token, "LD_LIBRARY_PATH": libraryDir},
		Disk:    diskDir,
	}
	if r.confinement != nil {
		if m.relays, err = r.confinement.apply(&container, m.relayDir(), append([]string{address}, servers...)); err != nil {
			return err
		}
	}
	if m.container, err = r.engine.Create(ctx, container); err != nil {
		return err
	}
	return m.boot(ctx, m.container.Start)
}

// boot starts a new process in the container and waits for it to call in.
func (m *containerMachine) boot(ctx context.Context, start func(context.Context) error) error {
	if m.conn != nil {
		defer m.conn.Close()
	}
	if err := start(ctx); err != nil {
		return err
	}
	// A process that fails before it calls in is silent, so the engine is asked.
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		select {
		case conn := <-m.port.boots:
			control, err := fakenode.Remote(conn, m.spec)
			m.conn, m.control = conn, control
			if m.signal != nil {
				m.control.OnSignal(m.signal)
			}
			return err
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-ticker.C:
			if err := m.checkRunning(ctx); err != nil {
				return err
			}
		}
	}
}

func (m *containerMachine) checkRunning(ctx context.Context) error {
	how, err := m.container.Ended(ctx)
	if how != "" {
		return fmt.Errorf("its process ended with %s", how)
	}
	return err
}

// up waits until the machine can take a call.
func (m *containerMachine) up(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-m.idle:
	}
	if m.err != nil {
		return fmt.Errorf("container %s: %w", m.name, m.err)
	}
	return nil
}

// explain adds to a failed call what the process printed, if it has ended.
func (m *containerMachine) explain(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	ctx, cancel := withEngineTimeout(ctx)
	defer cancel()
	if ended := m.checkRunning(ctx); ended != nil {
		return fmt.Errorf("container %s: %w: %w", m.name, err, ended)
	}
	return err
}

func (m *containerMachine) Step(ctx context.Context, request machine.StepRequest) (machine.StepResult, error) {
	if err := m.up(ctx); err != nil {
		return machine.StepResult{}, err
	}
	result, err := m.control.Step(ctx, request)
	return result, m.explain(ctx, err)
}

func (m *containerMachine) Edit(ctx context.Context, edit machine.Edit) error {
	if err := m.up(ctx); err != nil {
		return err
	}
	return m.explain(ctx, m.control.Edit(ctx, edit))
}

func (m *containerMachine) Inspect(ctx context.Context) (machine.Snapshot, error) {
	if err := m.up(ctx); err != nil {
		return machine.Snapshot{}, err
	}
	snapshot, err := m.control.Inspect(ctx)
	return snapshot, m.explain(ctx, err)
}

func (m *containerMachine) Exec(ctx context.Context, command machine.Command) (machine.Output, error) {
	if err := m.up(ctx); err != nil {
		return machine.Output{}, err
	}
	output, err := m.control.Exec(ctx, command)
	return output, m.explain(ctx, err)
}

func (m *containerMachine) PowerCycle(context.Context) error {
	m.queueCall(func(ctx context.Context) error { return m.boot(ctx, m.restart) })
	return nil
}

// restart has a model machine replace its own process, which is quick. Only the
// engine can end a real daemon and all that it has started.
func (m *containerMachine) restart(ctx context.Context) error {
	if m.runtime.confinement == nil && m.control.Reset(false) == nil {
		return nil
	}
	return m.container.Restart(ctx)
}

func (m *containerMachine) Location() string {
	<-m.idle
	if m.container == nil {
		return "nowhere: its container could not be made"
	}
	if m.runtime.confinement != nil {
		return m.container.VolumeDir() + machine.RootMount
	}
	return m.container.VolumeDir()
}

// Close keeps the container of a model machine, with an empty disk, for the next one of its name.
func (m *containerMachine) Close() error {
	if m.closed.Swap(true) {
		return nil
	}
	m.queue(func() {
		if m.err != nil || m.runtime.confinement != nil || m.control.Reset(true) != nil {
			m.remove()
		}
	})
	m.runtime.park(m)
	return nil
}

// inherit takes over the container of a closed machine, if that still has one.
func (m *containerMachine) inherit(spare *containerMachine) {
	m.idle = spare.idle
	m.queue(func() { m.name, m.port, m.container, m.conn = spare.name, spare.port, spare.container, spare.conn })
}

func (m *containerMachine) remove() {
	if m.container != nil {
		// The runtime's Close tries again, and reports a failure.
		_ = m.runtime.call(m.container.Remove)
	}
	if m.conn != nil {
		_ = m.conn.Close()
	}
	for _, relay := range m.relays {
		_ = relay.Close()
	}
	_ = os.RemoveAll(m.relayDir())
	if m.port != nil {
		m.port.close()
	}
	m.err, m.container, m.port, m.conn = errClosed, nil, nil, nil
}
