package daemon

import (
	"context"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
)

// complete follows a validation or an update without reboot: it uncordons and
// reports Done, or goes on to the config that is desired by now.
func (d *Daemon) complete(ctx context.Context) (machine.StepResult, error) {
	found, policy := &d.configs, d.release.Node
	if err := d.refreshNode(ctx); err != nil {
		return machine.StepResult{}, err
	}
	// A daemon that keeps no pending record cannot tell whether there is anything to finish.
	finishing := found.pending != nil || !d.keepsPendingRecord()
	if finishing && policy.Startup.DoneBeforeUncordon {
		if err := d.reportDone(ctx); err != nil {
			return machine.StepResult{}, err
		}
	}
	if found.current.Name != found.desired.Name {
		d.eventf("BootResync", "Booting node %s, currentConfig %s, desiredConfig %s", d.host.Name(), found.current.Name, found.desired.Name)
		return d.startUpdate(found.current, found.desired), nil
	}
	if finishing {
		if wait, err := d.uncordon(ctx); err != nil || wait > 0 {
			return d.waitFor(wait), err
		}
		d.host.Logf(policy.Messages.Completed, found.current.Name)
	}
	var err error
	if finishing && !policy.Startup.DoneBeforeUncordon {
		err = d.reportDone(ctx)
	} else if d.state() == mco.StateDegraded {
		err = d.setDone(ctx, found.current.Name)
	}
	if err != nil {
		return machine.StepResult{}, err
	}
	d.host.Logf("In desired config %s", found.current.Name)
	if policy.Validation.DriftMonitor {
		d.eventf("ConfigDriftMonitorStarted", "Config Drift Monitor started, watching against %s", found.current.Name)
	}
	d.configs = configs{}
	d.takeTouched() // the monitor starts only now
	return machine.Then(machine.StepSync), nil
}

func (d *Daemon) reportDone(ctx context.Context) error {
	name := d.configs.current.Name
	d.eventf("NodeDone", "Setting node %s, currentConfig %s to Done", d.host.Name(), name)
	if err := d.setDone(ctx, name); err != nil {
		return err
	}
	d.host.RemoveFile(pendingPath)
	return nil
}
