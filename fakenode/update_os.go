package fakenode

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/fakenode/internal/kargs"
	"github.com/mcosim/mcosim/fakenode/internal/ostree"
)

// restoreStaged returns the undoing of whatever is staged from now on.
func (m *machine) restoreStaged() undoFunc {
	staged := m.staged
	return func() error {
		m.staged = staged
		return nil
	}
}

// stageOSImage goes by the two configs: if they agree, it does not ask what is booted.
func (m *machine) stageOSImage(u *update) (undoFunc, error) {
	changesOS := u.to.Spec.OSImageURL != u.from.Spec.OSImageURL || !slices.Equal(u.from.Spec.KernelArguments, u.to.Spec.KernelArguments)
	if changesOS && m.release.Node.Update.DiscardsStaged {
		m.staged = nil
	}
	undo, next, image := m.restoreStaged(), m.nextDeployment(), u.to.Spec.OSImageURL
	if image != "" && image != u.from.Spec.OSImageURL && image != next.Image {
		m.logf("Updating OS to %s", image)
		next.Image, next.OS = image, m.release.Node.OS
		m.staged = &next
	}
	return undo, nil
}

func (m *machine) stageKernelArgs(u *update) (undoFunc, error) {
	undo, from, to := m.restoreStaged(), u.from.Spec.KernelArguments, u.to.Spec.KernelArguments
	if slices.Equal(from, to) {
		return undo, nil
	}
	return undo, m.runKargs(kargs.Plan(m.release.Node.KernelArgs, from, to, m.rng))
}

func (m *machine) tuning() []kargs.Tuning {
	file, _ := m.disk.read(tuningPath)
	return kargs.ParseTuning(file.Contents)
}

func (m *machine) stageTuning(*update) (undoFunc, error) {
	undo := m.restoreStaged()
	for _, line := range m.tuning() {
		var change kargs.Change
		switch inUse := slices.Contains(m.nextDeployment().Args, line.Arg); {
		case !slices.Contains(m.release.Node.KernelArgs.Tunable, line.Arg):
			m.logf("%s not an allowlisted kernel argument", line.Arg)
		case line.Delete && inUse:
			change.Delete = []string{line.Arg}
		case !line.Delete && !inUse:
			change.Append = []string{line.Arg}
		}
		if err := m.runKargs(change); err != nil {
			return nil, errors.Join(err, undo())
		}
	}
	return undo, nil
}

// runKargs calls rpm-ostree kargs as the daemon does, if there is anything to pass.
func (m *machine) runKargs(change kargs.Change) error {
	flags := strings.Join(change.Flags(), " ")
	if flags == "" {
		return nil
	}
	m.logf("Running rpm-ostree [kargs %s]", flags)
	if m.shuttingDown {
		return errKilledByShutdown
	}
	err := m.editArgs(change)
	if err == nil {
		return nil
	}
	m.logf("rpm-ostree: error: %v", err)
	if m.release.Node.Messages.ToolOutput {
		return fmt.Errorf("error running rpm-ostree kargs %s: error: %w\n: exit status 1", flags, err)
	}
	return errors.New("exit status 1")
}

var errKilledByShutdown = errors.New("error running rpm-ostree kargs: signal: terminated")

// editArgs stages a deployment. The tool that does it is the booted OS's.
func (m *machine) editArgs(change kargs.Change) (err error) {
	next := m.nextDeployment()
	if next.Args, err = ostree.Edit(m.record.Booted.OS, next.Args, change); err == nil {
		m.staged = &next
	}
	return err
}
