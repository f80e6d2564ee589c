package fakenode

import (
	"context"
	"fmt"
	"path"
	"slices"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/fakenode/internal/layout"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/reconcilable"
	"github.com/mcosim/mcosim/sim/release"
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
func updateStep(name release.UpdateStep, apply func(*machine, *update) (undoFunc, error)) step {
	run := func(m *machine, _ context.Context) (StepResult, error) {
		undo, err := apply(m, m.update)
		if err != nil {
			return StepResult{}, err
		}
		m.update.undo = append(m.update.undo, undo)
		return m.advance(), nil
	}
	return step{string(name), run, (*machine).abandonUpdate}
}

func (m *machine) startUpdate(from, to *mcfgv1.MachineConfig) StepResult {
	m.update = &update{from: from, to: to, plan: m.release.Node.Update.Steps, commit: rebootInto(to)}
	return then(stepPrepare)
}

// advance goes on to the update's next step.
func (m *machine) advance() StepResult {
	u := m.update
	switch {
	case len(u.plan) > 0:
		next := u.plan[0]
		u.plan = u.plan[1:]
		return then(string(next))
	case u.rebootless:
		return then(stepReload)
	}
	return then(stepReboot)
}

func (m *machine) prepareUpdate(ctx context.Context) (StepResult, error) {
	u := m.update
	if state := m.state(); state != mco.StateDegraded && state != mco.StateUnreconcilable {
		if err := m.annotate(ctx, map[string]string{mco.State: mco.StateWorking}); err != nil {
			return StepResult{}, err
		}
	}
	m.logf("Checking Reconcilable for config %s to %s", u.from.Name, u.to.Name)
	if err := reconcilable.Check(m.release.Reconcilable, u.from, u.to, m.record.FIPS); err != nil {
		err = fmt.Errorf("can't reconcile config %s with %s: %w", u.from.Name, u.to.Name, err)
		m.eventf("FailedToReconcile", "%v", err)
		return StepResult{}, unreconcilableError{fmt.Errorf("%w%s", err, m.release.Node.Messages.UnreconcilableSuffix)}
	}
	changes, err := reconcilable.Diff(u.from, u.to)
	if err != nil {
		return StepResult{}, err
	}
	// Where FIPS must match the host, Check has just shown that it does not change.
	changes.FIPS = changes.FIPS && m.release.Reconcilable.FIPS == release.FIPSMayChange
	m.logf("Starting update from %s to %s: %+v", u.from.Name, u.to.Name, changes)
	forced := m.release.Node.Startup.ForceUpdates && m.consumeForceFile()
	if changes.Files, changes.Passwd = false, false; !forced && changes == (reconcilable.Changes{}) {
		if err := m.chooseActions(u); err != nil {
			return StepResult{}, err
		}
	}
	return m.advance(), nil
}

// chooseActions spares an update of files and keys its reboot and drain, if every changed file allows it.
func (m *machine) chooseActions(u *update) error {
	table := m.release.Node.Update.WithoutReboot
	before, after, err := layouts(u.from, u.to)
	if err != nil || len(table) == 0 {
		return err
	}
	for _, name := range layout.ChangedFiles(before, after) {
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
		m.logf("Changes do not require drain, skipping.")
		u.plan = slices.DeleteFunc(slices.Clone(u.plan), func(s release.UpdateStep) bool { return s == release.StepDrain })
	}
	return nil
}

func layouts(from, to *mcfgv1.MachineConfig) (before, after *layout.Layout, err error) {
	if before, err = layout.Of(from.Spec.Config.Raw); err != nil {
		return nil, nil, err
	}
	after, err = layout.Of(to.Spec.Config.Raw)
	return before, after, err
}

// reload ends an update that needs no reboot.
func (m *machine) reload(ctx context.Context) (StepResult, error) {
	u := m.update
	if err := m.refreshNode(ctx); err != nil {
		return StepResult{}, err
	}
	desired, err := m.annotatedConfig(ctx, mco.DesiredConfig)
	if err != nil {
		return StepResult{}, fmt.Errorf("could not apply update: error processing state and configs. Error: %w", err)
	}
	m.eventf("SkipReboot", "Config changes do not require reboot.")
	switch {
	case slices.Contains(u.actions, release.ActionRestartCrio):
		m.logf("crio restarted successfully! Desired config %s has been applied, skipping reboot", u.to.Name)
	case slices.Contains(u.actions, release.ActionReloadCrio), slices.Contains(u.actions, release.ActionDrainAndReloadCrio):
		m.logf("crio config reloaded successfully! Desired config %s has been applied, skipping reboot", u.to.Name)
	default:
		m.logf("Node has Desired Config %s, skipping reboot", u.to.Name)
	}
	if u.from.Name != u.to.Name {
		m.report.Progressed, m.failures = true, 0
	}
	m.update, m.daemon.configs = nil, configs{current: u.to, pending: u.to, desired: desired}
	return then(stepComplete), nil
}

func (m *machine) reboot(context.Context) (StepResult, error) {
	why, err := m.update.commit()
	if err != nil {
		return StepResult{}, err
	}
	m.update, m.report.Progressed = nil, true
	if m.api != nil {
		m.eventf("Reboot", "%s", why)
	}
	m.logf("initiating reboot: %s", why)
	if m.api != nil && m.release.Node.Update.SyncsWhileRebooting && !m.shuttingDown {
		m.shuttingDown = true
		return then(stepSync), nil
	}
	return m.shutDown(), nil
}

// abandonUpdate undoes the finished steps in reverse. A cordon stays.
func (m *machine) abandonUpdate(ctx context.Context, cause error) StepResult {
	for _, undo := range slices.Backward(m.update.undo) {
		if err := undo(); err != nil {
			cause = fmt.Errorf("error rolling back: [%w, %w]", err, cause)
		}
	}
	m.update = nil
	switch {
	case m.hostFault() != nil:
		return StepResult{}
	case m.api == nil:
		return m.halt(ctx, fmt.Errorf("machine-config-daemon-firstboot.service failed: %w", cause))
	}
	return m.degrade(ctx, cause)
}
