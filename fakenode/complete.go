package fakenode

import (
	"context"

	"github.com/mcosim/mcosim/internal/mco"
)

// complete follows a validation or an update without reboot: it uncordons and
// reports Done, or goes on to the config that is desired by now.
func (m *machine) complete(ctx context.Context) (StepResult, error) {
	found, policy := &m.daemon.configs, m.release.Node
	if err := m.refreshNode(ctx); err != nil {
		return StepResult{}, err
	}
	// A daemon that keeps no pending record cannot tell whether there is anything to finish.
	finishing := found.pending != nil || !m.keepsPendingRecord()
	if finishing && policy.Startup.DoneBeforeUncordon {
		if err := m.reportDone(ctx); err != nil {
			return StepResult{}, err
		}
	}
	if found.current.Name != found.desired.Name {
		m.eventf("BootResync", "Booting node %s, currentConfig %s, desiredConfig %s", m.spec.Name, found.current.Name, found.desired.Name)
		return m.startUpdate(found.current, found.desired), nil
	}
	if finishing {
		if wait, err := m.uncordon(ctx); err != nil || wait > 0 {
			return m.waitFor(wait), err
		}
		m.logf(policy.Messages.Completed, found.current.Name)
	}
	var err error
	if finishing && !policy.Startup.DoneBeforeUncordon {
		err = m.reportDone(ctx)
	} else if m.state() == mco.StateDegraded {
		err = m.setDone(ctx, found.current.Name)
	}
	if err != nil {
		return StepResult{}, err
	}
	m.logf("In desired config %s", found.current.Name)
	if policy.Validation.DriftMonitor {
		m.eventf("ConfigDriftMonitorStarted", "Config Drift Monitor started, watching against %s", found.current.Name)
	}
	m.daemon.configs, m.daemon.touched = configs{}, nil
	return then(stepSync), nil
}

func (m *machine) reportDone(ctx context.Context) error {
	name := m.daemon.configs.current.Name
	m.eventf("NodeDone", "Setting node %s, currentConfig %s to Done", m.spec.Name, name)
	if err := m.setDone(ctx, name); err != nil {
		return err
	}
	m.disk.remove(pendingPath)
	return nil
}
