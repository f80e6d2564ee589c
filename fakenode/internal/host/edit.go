package host

import (
	"context"
	"maps"
	"slices"

	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/ostree"
)

// Edit implements machine.Control.
func (b *Boot) Edit(_ context.Context, edit machine.Edit) error {
	b.host.Lock()
	defer b.host.Unlock()
	if err := b.host.loadState(); err != nil {
		return err
	}
	err := b.edit(edit)
	if fault := b.fault(); fault != nil {
		return fault
	}
	if err != nil {
		return exit.BadInput.Errorf("editing node %s: %w", b.host.spec.Name, err)
	}
	return nil
}

func (b *Boot) edit(edit machine.Edit) error {
	for _, name := range slices.Sorted(maps.Keys(edit.Write)) {
		file := edit.Write[name]
		old, _ := b.host.ReadFile(name)
		file.Owner = old.Owner
		if err := b.host.disk.write(name, file); err != nil {
			return err
		}
		b.host.noteWritten(name, file)
	}
	for _, name := range edit.Remove {
		b.host.disk.remove(name)
		b.host.edited = append(b.host.edited, clean(name))
	}
	for _, change := range []ostree.ArgsChange{{Delete: edit.DeleteArgs}, {Append: edit.AppendArgs}} {
		if err := b.host.editArgs(change); err != nil {
			return err
		}
	}
	if process, ok := b.process.(RealTime); ok && (edit.Pause || edit.Resume) {
		process.Pause(edit.Pause)
	}
	b.requested.reboot = b.requested.reboot || edit.Reboot
	b.requested.restart = b.requested.restart || edit.RestartDaemon
	return nil
}

type interruption struct{ reboot, restart bool }

// interrupt takes the place of a step, even where the request changes nothing,
// so that the harness always knows which step a call runs.
func (b *Boot) interrupt() machine.StepResult {
	requested := b.requested
	b.requested = interruption{}
	switch {
	case b.host.shuttingDown:
	case requested.reboot:
		b.stopProcess()
		b.host.Reboot()
		return machine.Idle(machine.StepFinalize)
	case b.pod != nil:
		b.stopProcess()
		return machine.Then(machine.StepAwaitDaemon)
	case b.last.Wait == machine.WaitHalted:
		return b.last
	}
	return machine.Then(b.last.Next)
}
