package daemon

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/ostree"
	"github.com/mcosim/mcosim/internal/release"
)

// restoreStaged returns the undoing of whatever is staged from now on.
func (d *Daemon) restoreStaged() undoFunc {
	staged := d.host.Staged()
	return func() error {
		d.host.Stage(staged)
		return nil
	}
}

// stageOSImage goes by the two configs: if they agree, it does not ask what is booted.
func (d *Daemon) stageOSImage(u *update) (undoFunc, error) {
	// The controller lets a bad name through in a MachineConfig that has no Ignition config.
	if err := release.CheckExtensions(d.release.Extensions, u.to.Spec.Extensions); err != nil {
		return nil, err
	}
	packages := ostree.PackagesFor(u.to.Spec.Extensions, u.to.Spec.KernelType)
	changesPackages := !ostree.PackagesFor(u.from.Spec.Extensions, u.from.Spec.KernelType).ChangeTo(packages).Empty()
	changesOS := changesPackages || u.to.Spec.OSImageURL != u.from.Spec.OSImageURL || !slices.Equal(u.from.Spec.KernelArguments, u.to.Spec.KernelArguments)
	if changesOS && d.release.Node.Update.DiscardsStaged {
		d.host.Stage(nil)
	}
	undo, next, image := d.restoreStaged(), d.host.Next(), u.to.Spec.OSImageURL
	if image != "" && image != u.from.Spec.OSImageURL && image != next.Image {
		d.host.Logf("Updating OS to %s", image)
		if err := d.host.Rebase(image, d.release.Node.OS); err != nil {
			return nil, err
		}
	}
	if changesPackages {
		if err := d.host.ChangePackages(next.Packages.ChangeTo(packages)); err != nil {
			return nil, errors.Join(err, undo())
		}
	}
	return undo, nil
}

func (d *Daemon) stageKernelArgs(u *update) (undoFunc, error) {
	undo, from, to := d.restoreStaged(), u.from.Spec.KernelArguments, u.to.Spec.KernelArguments
	if slices.Equal(from, to) {
		return undo, nil
	}
	return undo, d.runKargs(ostree.PlanArgs(d.release.Node.KernelArgs, from, to, d.host.Rand()))
}

func (d *Daemon) tuning() []ostree.Tuning {
	file, _ := d.host.ReadFile(machine.TuningPath)
	return ostree.ParseTuning(file.Contents)
}

func (d *Daemon) stageTuning(*update) (undoFunc, error) {
	undo := d.restoreStaged()
	for _, line := range d.tuning() {
		var change ostree.ArgsChange
		switch inUse := slices.Contains(d.host.Next().Args, line.Arg); {
		case !slices.Contains(d.release.Node.KernelArgs.Tunable, line.Arg):
			d.host.Logf("%s not an allowlisted kernel argument", line.Arg)
		case line.Delete && inUse:
			change.Delete = []string{line.Arg}
		case !line.Delete && !inUse:
			change.Append = []string{line.Arg}
		}
		if err := d.runKargs(change); err != nil {
			return nil, errors.Join(err, undo())
		}
	}
	return undo, nil
}

// runKargs calls rpm-ostree kargs as the daemon does, if there is anything to pass.
func (d *Daemon) runKargs(change ostree.ArgsChange) error {
	flags := strings.Join(change.Flags(), " ")
	if flags == "" {
		return nil
	}
	d.host.Logf("Running rpm-ostree [kargs %s]", flags)
	_, err := d.host.Kargs(change)
	if err == nil {
		return nil
	}
	if _, refused := errors.AsType[ostree.Refusal](err); !refused {
		return fmt.Errorf("error running rpm-ostree kargs: %w", err)
	}
	d.host.LogErrorf("rpm-ostree: error: %v", err)
	if d.release.Node.Messages.ToolOutput {
		return fmt.Errorf("error running rpm-ostree kargs %s: error: %w\n: exit status 1", flags, err)
	}
	return errors.New("exit status 1")
}
