package fakenode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/release"
)

// pendingRecord names the config that a reboot is meant to bring in.
type pendingRecord struct {
	Config string `json:"pendingConfig"`
	BootID string `json:"bootID"`
}

func (m *machine) keepsPendingRecord() bool {
	return slices.Contains(m.release.Node.Update.Steps, release.StepRecordPending)
}

// checkStartup finds the configs that the node is meant to be in. All come from
// the cluster, and before the force file is looked at, so nothing on the disk can
// rescue a node whose config was never rendered there.
func (m *machine) checkStartup(ctx context.Context) (StepResult, error) {
	if instead, err := m.beginSync(ctx); instead != nil {
		return *instead, nil
	} else if err != nil {
		return StepResult{}, err
	}
	if err := m.seedAnnotations(ctx); err != nil {
		return StepResult{}, err
	}
	var pending pendingRecord
	if file, ok := m.disk.read(pendingPath); ok && m.keepsPendingRecord() {
		if err := json.Unmarshal(file.Contents, &pending); err != nil {
			return StepResult{}, fmt.Errorf("parsing transient state: %w", err)
		}
	}
	if err := m.fetchConfigs(ctx, pending.Config); err != nil {
		return StepResult{}, err
	}
	found := &m.daemon.configs
	switch {
	case found.pending != nil && pending.BootID == m.record.BootID:
		m.logf("drain interrupted, retrying")
		m.update = &update{from: found.current, to: found.pending, plan: []release.UpdateStep{release.StepDrain}, commit: rebootInto(found.pending)}
		return m.advance(), nil
	case found.bootstrapping:
		return m.leaveBootstrapMode()
	}
	onDisk, err := m.overridingConfig(found.current)
	if onDisk != nil {
		m.logf(m.release.Node.Messages.DiskOverride, onDisk.Name, found.current.Name)
		found.current = onDisk
	}
	return then(stepValidate), err
}

// seedAnnotations gives a new Node the annotations that it was served, before anything is checked.
func (m *machine) seedAnnotations(ctx context.Context) error {
	if m.node.Annotations[mco.CurrentConfig] != "" {
		return nil
	}
	m.logf("No %s annotation on node %s: %v, in cluster bootstrap, loading initial node annotation from %s",
		mco.CurrentConfig, m.spec.Name, m.node.Annotations, mco.NodeAnnotationsPath)
	seed, ok := m.disk.read(mco.NodeAnnotationsPath)
	if !ok {
		onDisk, err := m.readConfig(mco.CurrentConfigPath)
		if err != nil {
			return fmt.Errorf("failed to read initial annotations from %q: %w", mco.NodeAnnotationsPath, err)
		}
		m.logf("Setting initial node config based on current configuration on disk: %s", onDisk.Name)
		return m.annotate(ctx, map[string]string{mco.CurrentConfig: onDisk.Name})
	}
	var annotations map[string]string
	if err := json.Unmarshal(seed.Contents, &annotations); err != nil {
		return fmt.Errorf("failed to unmarshal initial annotations: %w", err)
	}
	m.logf("Setting initial node config: %s", annotations[mco.CurrentConfig])
	return m.annotate(ctx, annotations)
}

func (m *machine) fetchConfigs(ctx context.Context, pending string) (err error) {
	m.daemon.configs = configs{bootstrapping: m.disk.has(mco.NodeAnnotationsPath)}
	found := &m.daemon.configs
	if found.bootstrapping {
		m.logf("In bootstrap mode")
	}
	found.current, err = m.annotatedConfig(ctx, mco.CurrentConfig)
	if missing, ok := errors.AsType[missingConfigError](err); ok && found.bootstrapping &&
		m.release.Node.Messages.MissingConfig == release.MissingConfigMismatch {
		return m.explainMismatch(ctx, missing.name)
	}
	if err != nil {
		return err
	}
	if found.desired = found.current; m.node.Annotations[mco.DesiredConfig] == found.current.Name {
		m.logf("Current+desired config: %s", found.current.Name)
	} else {
		if found.desired, err = m.annotatedConfig(ctx, mco.DesiredConfig); err != nil {
			return err
		}
		m.logf("Current config: %s", found.current.Name)
		m.logf("Desired config: %s", found.desired.Name)
	}
	if pending == found.desired.Name {
		found.pending = found.desired
	} else if pending != "" {
		found.pending, err = m.fetchConfig(ctx, pending)
	}
	return err
}

func (m *machine) leaveBootstrapMode() (StepResult, error) {
	current := m.daemon.configs.current
	if m.release.Node.Startup.BootstrapPivot && m.needsOS(current) {
		m.logf("Bootstrap pivot required to: %s", current.Spec.OSImageURL)
		return m.updateOSOnly(current.Spec.OSImageURL, []release.UpdateStep{release.StepOSImage}, rebootInto(current)), nil
	}
	m.logf("No bootstrap pivot required; unlinking bootstrap node annotations")
	m.report.Progressed = true
	return then(stepValidate), m.disk.rename(mco.NodeAnnotationsPath, usedAnnotationsPath)
}

func (m *machine) validateAtStartup(context.Context) (StepResult, error) {
	found := &m.daemon.configs
	expected, kind := found.current, "current"
	if found.pending != nil {
		expected, kind = found.pending, "pending"
	}
	m.logf("Validating against %s config %s", kind, expected.Name)
	if m.disk.has(mco.ForceFilePath) {
		m.logf("Skipping on-disk validation; %s present", mco.ForceFilePath)
		if m.release.Node.Startup.ForceUpdates {
			return m.startUpdate(found.current, found.desired), nil
		}
		m.consumeForceFile()
	} else if err := m.validate(expected); err != nil {
		return StepResult{}, m.unexpectedState(expected, err)
	} else {
		m.logf("Validated on-disk state")
	}
	found.current = expected
	if found.bootstrapping {
		return then(stepComplete), m.writeCurrentConfig(expected)
	}
	return then(stepComplete), nil
}

func (m *machine) unexpectedState(expected *mcfgv1.MachineConfig, detail error) error {
	if m.release.Node.Messages.ValidationDetail {
		return fmt.Errorf("unexpected on-disk state validating against %s: %w", expected.Name, detail)
	}
	m.logf("%v", detail)
	return fmt.Errorf("unexpected on-disk state validating against %s", expected.Name)
}

func (m *machine) consumeForceFile() bool {
	if !m.disk.has(mco.ForceFilePath) {
		return false
	}
	m.disk.remove(mco.ForceFilePath)
	m.report.Progressed = true
	return true
}
