package daemon

import (
	"context"
	"fmt"
	"path"
	"slices"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

// update is one attempt to move from one config to another.
type update struct {
	from, to *mcfgv1.MachineConfig
	// plan holds the steps that have not begun, and undo reverses those that are done.
	plan []release.UpdateStep
	undo []undoFunc
	// commit runs just before the reboot, and says why there is one.
	commit func() (rationale string, err error)
	// actions take the place of the reboot if rebootless.
	rebootless bool
	actions    []release.ChangeAction
	forced     bool

	drain struct {
		started, nextTry time.Time
		tries            int
	}
}

type undoFunc func() error

func rationale(text string) func() (string, error) {
	return func() (string, error) { return text, nil }
}

func rebootInto(config *mcfgv1.MachineConfig) func() (string, error) {
	return rationale("Node will reboot into config " + config.Name)
}

// updateStep makes a step of a change that can be undone.
func updateStep(apply func(*Daemon, *update) (undoFunc, error)) step {
	run := func(d *Daemon, _ context.Context) (machine.StepResult, error) {
		undo, err := apply(d, d.update)
		if err != nil {
			return machine.StepResult{}, err
		}
		d.update.undo = append(d.update.undo, undo)
		return d.advance(), nil
	}
	return step{run, (*Daemon).abandonUpdate}
}

func (d *Daemon) startUpdate(from, to *mcfgv1.MachineConfig) machine.StepResult {
	d.update = &update{from: from, to: to, plan: d.release.Node.Update.Steps, commit: rebootInto(to)}
	return machine.Then(machine.StepPrepare)
}

// advance goes on to the update's next step.
func (d *Daemon) advance() machine.StepResult {
	u := d.update
	switch {
	case len(u.plan) > 0:
		next := u.plan[0]
		u.plan = u.plan[1:]
		return machine.Then(string(next))
	case u.rebootless:
		return machine.Then(machine.StepReload)
	}
	return machine.Then(machine.StepReboot)
}

func (d *Daemon) prepareUpdate(ctx context.Context) (machine.StepResult, error) {
	u := d.update
	if state := d.state(); state != mco.StateDegraded && state != mco.StateUnreconcilable {
		if err := d.annotate(ctx, map[string]string{mco.State: mco.StateWorking}); err != nil {
			return machine.StepResult{}, err
		}
	}
	d.host.Logf("Checking Reconcilable for config %s to %s", u.from.Name, u.to.Name)
	if err := machine.CheckReconcilable(d.release.Reconcilable, u.from, u.to, d.host.FIPS()); err != nil {
		err = fmt.Errorf("can't reconcile config %s with %s: %w", u.from.Name, u.to.Name, err)
		d.eventf("FailedToReconcile", "%v", err)
		return machine.StepResult{}, unreconcilableError{fmt.Errorf("%w%s", err, d.release.Node.Messages.UnreconcilableSuffix)}
	}
	changes, err := machine.Diff(u.from, u.to)
	if err != nil {
		return machine.StepResult{}, err
	}
	// Where FIPS must match the host, Check has just shown that it does not change.
	changes.FIPS = changes.FIPS && d.release.Reconcilable.FIPS == release.FIPSMayChange
	d.host.Logf("Starting update from %s to %s: %+v", u.from.Name, u.to.Name, changes)
	u.forced = d.release.Node.Startup.ForceUpdates && d.consumeForceFile()
	// Only a change of nothing but files and SSH keys may do without a reboot.
	changes.Files, changes.Passwd = false, false
	if !u.forced && changes == (machine.Changes{}) {
		if err := d.chooseActions(u); err != nil {
			return machine.StepResult{}, err
		}
	}
	return d.advance(), nil
}

// chooseActions spares an update of files and keys its reboot and drain, if every changed file allows it.
func (d *Daemon) chooseActions(u *update) error {
	table := d.release.Node.Update.WithoutReboot
	before, after, err := layouts(u.from, u.to)
	if err != nil || len(table) == 0 {
		return err
	}
	for _, name := range machine.ChangedFiles(before, after) {
		action, ok := table[name]
		if !ok {
			action, ok = table[path.Dir(name)+"/"]
		}
		if !ok {
			return nil
		}
		u.actions = append(u.actions, action)
	}
	u.rebootless = true
	if !slices.Contains(u.actions, release.ActionDrainAndReloadCrio) {
		d.host.Logf("Changes do not require drain, skipping.")
		u.plan = slices.DeleteFunc(slices.Clone(u.plan), func(s release.UpdateStep) bool { return s == release.StepDrain })
	}
	return nil
}

func layouts(from, to *mcfgv1.MachineConfig) (before, after *machine.Layout, err error) {
	if before, err = machine.LayoutOf(from.Spec.Config.Raw); err != nil {
		return nil, nil, err
	}
	after, err = machine.LayoutOf(to.Spec.Config.Raw)
	return before, after, err
}

// reload ends an update that needs no reboot.
func (d *Daemon) reload(ctx context.Context) (machine.StepResult, error) {
	u := d.update
	if err := d.refreshNode(ctx); err != nil {
		return machine.StepResult{}, err
	}
	desired, err := d.annotatedConfig(ctx, mco.DesiredConfig)
	if err != nil {
		return machine.StepResult{}, fmt.Errorf("could not apply update: error processing state and configs. Error: %w", err)
	}
	outcome, err := d.tellServices(u)
	if err != nil {
		return machine.StepResult{}, fmt.Errorf("could not apply update: %w", err)
	}
	d.eventf("SkipReboot", "Config changes do not require reboot.")
	d.host.Logf("%s", outcome)
	if u.from.Name != u.to.Name {
		d.progressed, d.failures = true, 0
	}
	d.update, d.configs = nil, configs{current: u.to, pending: u.to, desired: desired}
	return machine.Then(machine.StepComplete), nil
}

func (d *Daemon) reboot(context.Context) (machine.StepResult, error) {
	why, err := d.update.commit()
	if err != nil {
		return machine.StepResult{}, err
	}
	d.update, d.progressed = nil, true
	if d.api != nil {
		d.eventf("Reboot", "%s", why)
	}
	d.host.Logf("initiating reboot: %s", why)
	d.host.Reboot()
	if d.api != nil && d.release.Node.Update.SyncsWhileRebooting && !d.rebooting {
		d.rebooting = true
		return machine.Then(machine.StepSync), nil
	}
	return machine.Idle(machine.StepSync), nil
}

// abandonUpdate undoes the finished steps in reverse. A cordon stays.
func (d *Daemon) abandonUpdate(ctx context.Context, cause error) machine.StepResult {
	for _, undo := range slices.Backward(d.update.undo) {
		if err := undo(); err != nil {
			cause = fmt.Errorf("error rolling back: [%w, %w]", err, cause)
		}
	}
	d.update = nil
	if d.api == nil {
		return d.giveUp(ctx, cause)
	}
	return d.degrade(ctx, cause)
}
