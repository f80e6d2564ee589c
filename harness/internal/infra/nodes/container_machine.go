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
	name    string
	port    *port
	signal  func()
	closed  atomic.Bool

	// idle is closed when the background work has ended. Until then, that work
	// owns the fields below.
	idle      chan struct{}
	err       error
	container engine.Container
	relays    []io.Closer
	conn      net.Conn
	control   machine.Control
}

func (m *containerMachine) relayDir() string {
	return filepath.Join(m.runtime.owner.Dir(), m.name+"-relay")
}

// after runs work in the background, once all earlier work has ended.
func (m *containerMachine) after(work func()) {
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

// then queues a call of the engine. It is dropped if an earlier one has failed, or the machine is closed.
func (m *containerMachine) then(work func(context.Context) error) {
	m.after(func() {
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
			var err error
			m.conn = conn
			m.control, err = fakenode.Remote(conn, m.spec)
			if remote, ok := m.control.(interface{ OnSignal(func()) }); ok && m.signal != nil {
				remote.OnSignal(m.signal)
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

func (m *containerMachine) PowerCycle(context.Context) error {
	m.then(func(ctx context.Context) error { return m.boot(ctx, m.container.Restart) })
	return nil
}

func (m *containerMachine) Location() string {
	if <-m.idle; m.container == nil {
		return "nowhere: its container could not be made"
	}
	return m.container.VolumeDir()
}

func (m *containerMachine) Close() error {
	if m.closed.Swap(true) {
		return nil
	}
	m.after(func() {
		m.err = errClosed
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
		m.port.close()
	})
	return nil
}
