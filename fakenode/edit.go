package fakenode

import (
	"context"
	"maps"
	"slices"

	"github.com/mcosim/mcosim/fakenode/internal/kargs"
	"github.com/mcosim/mcosim/internal/exit"
)

func (m *machine) Edit(_ context.Context, edit Edit) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if err := m.loadRecord(); err != nil {
		return err
	}
	err := m.edit(edit)
	if fault := m.hostFault(); fault != nil {
		return fault
	}
	if err != nil {
		return exit.BadInput.Errorf("editing node %s: %w", m.spec.Name, err)
	}
	return nil
}

func (m *machine) edit(edit Edit) error {
	for _, name := range slices.Sorted(maps.Keys(edit.Write)) {
		if err := m.disk.write(name, edit.Write[name]); err != nil {
			return err
		}
		m.daemon.touched = append(m.daemon.touched, clean(name))
	}
	for _, name := range edit.Remove {
		m.disk.remove(name)
		m.daemon.touched = append(m.daemon.touched, clean(name))
	}
	for _, change := range []kargs.Change{{Delete: edit.DeleteArgs}, {Append: edit.AppendArgs}} {
		if len(change.Flags()) == 0 {
			continue
		}
		if err := m.editArgs(change); err != nil {
			return err
		}
	}
	m.requested.reboot = m.requested.reboot || edit.Reboot
	m.requested.restart = m.requested.restart || edit.RestartDaemon
	return nil
}

type interruption struct{ reboot, restart bool }

// interrupt takes the place of a step, even where the request changes nothing,
// so that the harness always knows which step a call runs.
func (m *machine) interrupt() StepResult {
	requested := m.requested
	m.requested = interruption{}
	switch {
	case m.shuttingDown:
	case requested.reboot:
		m.update, m.daemon = nil, daemon{}
		return m.shutDown()
	case m.daemon.build != "":
		m.update, m.daemon = nil, daemon{}
		return then(stepAwaitDaemon)
	case m.last.Wait == WaitHalted:
		return m.last
	}
	return then(m.last.Next)
}
