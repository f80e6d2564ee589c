package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

// pendingRecord names the config that a reboot is meant to bring in.
type pendingRecord struct {
	Config string `json:"pendingConfig"`
	BootID string `json:"bootID"`
}

func (d *Daemon) keepsPendingRecord() bool {
	return slices.Contains(d.release.Node.Update.Steps, release.StepRecordPending)
}

// checkStartup finds the configs that the node is meant to be in. All come from
// the cluster, and before the force file is looked at, so nothing on the disk can
// rescue a node whose config was never rendered there.
func (d *Daemon) checkStartup(ctx context.Context) (machine.StepResult, error) {
	if hasNode, err := d.beginSync(ctx); !hasNode || err != nil {
		return machine.Idle(d.step), err
	}
	if err := d.seedAnnotations(ctx); err != nil {
		return machine.StepResult{}, err
	}
	var pending pendingRecord
	if file, ok := d.host.ReadFile(pendingPath); ok && d.keepsPendingRecord() {
		if err := json.Unmarshal(file.Contents, &pending); err != nil {
			return machine.StepResult{}, fmt.Errorf("parsing transient state: %w", err)
		}
	}
	if err := d.fetchConfigs(ctx, pending.Config); err != nil {
		return machine.StepResult{}, err
	}
	found := &d.configs
	switch {
	case found.pending != nil && pending.BootID == d.host.BootID():
		d.host.Logf("drain interrupted, retrying")
		d.update = &update{from: found.current, to: found.pending, plan: []release.UpdateStep{release.StepDrain}, commit: rebootInto(found.pending)}
		return d.advance(), nil
	case found.bootstrapping:
		return d.leaveBootstrapMode()
	}
	onDisk, err := d.overridingConfig(found.current)
	if onDisk != nil {
		d.host.Logf(d.release.Node.Messages.DiskOverride, onDisk.Name, found.current.Name)
		found.current = onDisk
	}
	return machine.Then(machine.StepValidate), err
}

// seedAnnotations gives a new Node the annotations that it was served, before anything is checked.
func (d *Daemon) seedAnnotations(ctx context.Context) error {
	if d.node.Annotations[mco.CurrentConfig] != "" {
		return nil
	}
	d.host.Logf("No %s annotation on node %s: %v, in cluster bootstrap, loading initial node annotation from %s",
		mco.CurrentConfig, d.host.Name(), d.node.Annotations, mco.NodeAnnotationsPath)
	seed, ok := d.host.ReadFile(mco.NodeAnnotationsPath)
	if !ok {
		onDisk, err := d.readConfig(mco.CurrentConfigPath)
		if !d.release.Node.Startup.RecoversAnnotation {
			err = fs.ErrNotExist
		}
		if err != nil {
			return fmt.Errorf("failed to read initial annotations from %q: %w", mco.NodeAnnotationsPath, err)
		}
		d.host.Logf("Setting initial node config based on current configuration on disk: %s", onDisk.Name)
		return d.annotate(ctx, map[string]string{mco.CurrentConfig: onDisk.Name})
	}
	var annotations map[string]string
	if err := json.Unmarshal(seed.Contents, &annotations); err != nil {
		return fmt.Errorf("failed to unmarshal initial annotations: %w", err)
	}
	d.host.Logf("Setting initial node config: %s", annotations[mco.CurrentConfig])
	return d.annotate(ctx, annotations)
}

func (d *Daemon) fetchConfigs(ctx context.Context, pending string) (err error) {
	d.configs = configs{bootstrapping: d.exists(mco.NodeAnnotationsPath)}
	found := &d.configs
	if found.bootstrapping {
		d.host.Logf("In bootstrap mode")
	}
	found.current, err = d.annotatedConfig(ctx, mco.CurrentConfig)
	if missing, ok := errors.AsType[missingConfigError](err); ok && found.bootstrapping &&
		d.release.Node.Messages.MissingConfig == release.MissingConfigMismatch {
		return d.explainMismatch(ctx, missing.name)
	}
	if err != nil {
		return err
	}
	if d.node.Annotations[mco.DesiredConfig] == found.current.Name {
		found.desired = found.current
		d.host.Logf("Current+desired config: %s", found.current.Name)
	} else {
		if found.desired, err = d.annotatedConfig(ctx, mco.DesiredConfig); err != nil {
			return err
		}
		d.host.Logf("Current config: %s", found.current.Name)
		d.host.Logf("Desired config: %s", found.desired.Name)
	}
	if pending == found.desired.Name {
		found.pending = found.desired
	} else if pending != "" {
		found.pending, err = d.fetchConfig(ctx, pending)
	}
	return err
}

func (d *Daemon) leaveBootstrapMode() (machine.StepResult, error) {
	current := d.configs.current
	if d.release.Node.Startup.BootstrapPivot && d.needsOS(current) {
		d.host.Logf("Bootstrap pivot required to: %s", current.Spec.OSImageURL)
		return d.updateOSOnly(current.Spec.OSImageURL, []release.UpdateStep{release.StepOSImage}, rebootInto(current)), nil
	}
	d.host.Logf("No bootstrap pivot required; unlinking bootstrap node annotations")
	d.progressed = true
	return machine.Then(machine.StepValidate), d.rename(mco.NodeAnnotationsPath, usedAnnotationsPath)
}

func (d *Daemon) validateAtStartup(context.Context) (machine.StepResult, error) {
	found := &d.configs
	expected, kind := found.current, "current"
	if found.pending != nil {
		expected, kind = found.pending, "pending"
	}
	d.host.Logf("Validating against %s config %s", kind, expected.Name)
	if d.exists(mco.ForceFilePath) {
		d.host.Logf("Skipping on-disk validation; %s present", mco.ForceFilePath)
		if d.release.Node.Startup.ForceUpdates {
			return d.startUpdate(found.current, found.desired), nil
		}
		d.consumeForceFile()
	} else if err := d.validate(expected); err != nil {
		return machine.StepResult{}, d.unexpectedState(expected, err)
	} else {
		d.host.Logf("Validated on-disk state")
	}
	found.current = expected
	if found.bootstrapping {
		return machine.Then(machine.StepComplete), d.writeCurrentConfig(expected)
	}
	return machine.Then(machine.StepComplete), nil
}

func (d *Daemon) unexpectedState(expected *mcfgv1.MachineConfig, detail error) error {
	if d.release.Node.Messages.ValidationDetail {
		return fmt.Errorf("unexpected on-disk state validating against %s: %w", expected.Name, detail)
	}
	d.host.LogErrorf("%v", detail)
	return fmt.Errorf("unexpected on-disk state validating against %s", expected.Name)
}

func (d *Daemon) consumeForceFile() bool {
	if !d.exists(mco.ForceFilePath) {
		return false
	}
	d.host.RemoveFile(mco.ForceFilePath)
	d.progressed = true
	return true
}
