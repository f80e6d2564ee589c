package daemon

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

const maxReasonLength = 2000

// configs are those that a start-up check or an update has fetched.
type configs struct {
	current, desired, pending *mcfgv1.MachineConfig
	bootstrapping             bool
	// uncordonBy is when a requested uncordon counts as failed.
	uncordonBy time.Time
}

// beginSync is the start of every sync. A daemon without a Node has nothing to do.
func (d *Daemon) beginSync(ctx context.Context) (hasNode bool, err error) {
	if err := d.refreshNode(ctx); err != nil {
		return false, client.IgnoreNotFound(err)
	}
	return true, d.deliverCertificates(ctx)
}

// sync is the steady state, which a process reaches once its start-up check has succeeded.
func (d *Daemon) sync(ctx context.Context) (machine.StepResult, error) {
	d.checked = true
	if hasNode, err := d.beginSync(ctx); !hasNode || err != nil {
		return machine.Idle(d.step), err
	}
	if err := d.monitorDrift(); err != nil {
		return machine.StepResult{}, err
	}
	if mco.OutstandingDrain(d.node) != "" {
		d.host.Logf("A previously requested drain has not yet completed. Waiting for machine-config-controller to finish draining node.")
		return machine.Idle(machine.StepSync), nil
	}
	from, to, err := d.neededUpdate(ctx)
	if err != nil {
		return machine.StepResult{}, fmt.Errorf("prepping update: %w", err)
	}
	if to == nil {
		d.failures = 0
		return machine.Idle(machine.StepSync), nil
	}
	if err := d.preflight(from); err != nil {
		return machine.StepResult{}, err
	}
	return d.startUpdate(from, to), nil
}

// neededUpdate returns two nil configs if the node has nothing to do.
func (d *Daemon) neededUpdate(ctx context.Context) (from, to *mcfgv1.MachineConfig, err error) {
	if to, err = d.annotatedConfig(ctx, mco.DesiredConfig); err != nil {
		return nil, nil, err
	}
	from = to
	if d.node.Annotations[mco.CurrentConfig] != to.Name {
		if from, err = d.annotatedConfig(ctx, mco.CurrentConfig); err != nil {
			return nil, nil, err
		}
	}
	onDisk, err := d.overridingConfig(from)
	switch {
	case err != nil:
		return nil, nil, err
	case onDisk != nil:
		return onDisk, to, nil
	case from.Name != to.Name:
		return from, to, nil
	case d.state() != mco.StateDone:
		d.host.Logf("current+desiredConfig is %s but state is %s", to.Name, d.state())
		return from, to, nil
	}
	return nil, nil, nil
}

// overridingConfig returns the config on disk if the daemon believes it over the annotated one.
func (d *Daemon) overridingConfig(annotated *mcfgv1.MachineConfig) (*mcfgv1.MachineConfig, error) {
	if !d.release.Node.Startup.TrustsDisk {
		return nil, nil
	}
	onDisk, err := d.readConfig(mco.CurrentConfigPath)
	if errors.Is(err, fs.ErrNotExist) || err == nil && onDisk.Name == annotated.Name {
		return nil, nil
	}
	return onDisk, err
}

func (d *Daemon) preflight(annotated *mcfgv1.MachineConfig) error {
	policy := d.release.Node.Validation.Preflight
	if policy == release.PreflightNone {
		return nil
	}
	if d.exists(mco.ForceFilePath) {
		d.host.Logf("Skipping preflight config drift check; %s present", mco.ForceFilePath)
		return nil
	}
	config, err := d.readConfig(mco.CurrentConfigPath)
	if errors.Is(err, fs.ErrNotExist) && policy == release.PreflightDiskOrAnnotation {
		config, err = annotated, nil
	}
	if err != nil {
		return fmt.Errorf("could not get on-disk config: %w", err)
	}
	if err := d.validate(config); err != nil {
		d.eventf("PreflightConfigDriftCheckFailed", "%v", err)
		return err
	}
	return nil
}

// unreconcilableError is a change that the daemon refuses to attempt.
type unreconcilableError struct{ error }

// degrade reports a failed sync on the Node, and schedules the next.
func (d *Daemon) degrade(ctx context.Context, cause error) machine.StepResult {
	state := mco.StateDegraded
	if errors.As(cause, &unreconcilableError{}) {
		state = mco.StateUnreconcilable
	}
	d.host.LogErrorf("Marking %s due to: %v", state, cause)
	annotations := map[string]string{mco.State: state}
	if reason := cause.Error(); d.release.Node.Messages.Reason {
		annotations[mco.Reason] = strings.ToValidUTF8(reason[:min(len(reason), maxReasonLength)], "")
	}
	err := d.refreshNode(ctx)
	if err == nil {
		err = d.annotate(ctx, annotations)
	}
	if err != nil {
		d.host.LogErrorf("Error setting %s annotation for node %s: %v", state, d.host.Name(), err)
	}
	if d.checked || d.step == machine.StepSync {
		return d.failures.Retry(machine.StepSync)
	}
	return d.failures.Retry(machine.StepStartupCheck)
}
