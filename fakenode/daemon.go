package fakenode

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/drain"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/release"
)

const (
	daemonStartTime = 30 * time.Second
	maxReasonLength = 2000
)

// daemon is the memory of one daemon process.
type daemon struct {
	// build is the deployment that the process was started from.
	build string
	// checked says that the start-up check has succeeded.
	checked bool
	// touched lists the paths that others have written since the last sync.
	touched []string
	// configs is what the running start-up check or update has found.
	configs configs
}

type configs struct {
	current, desired, pending *mcfgv1.MachineConfig
	bootstrapping             bool
	// uncordonBy is when a requested uncordon counts as failed.
	uncordonBy time.Time
}

func (m *machine) deployedBuild(ctx context.Context) (string, error) {
	deployment := &corev1.ConfigMap{}
	err := m.get(ctx, mco.Namespace, mco.DaemonName, deployment)
	return deployment.Data[mco.DaemonKey], client.IgnoreNotFound(err)
}

func (m *machine) awaitDaemon(ctx context.Context) (StepResult, error) {
	build, err := m.deployedBuild(ctx)
	if err != nil || build == "" {
		return StepResult{Next: stepAwaitDaemon, Wait: WaitIdle}, err
	}
	if m.release, err = decodeRelease([]byte(build)); err != nil {
		return StepResult{}, err
	}
	m.daemon, m.failures = daemon{build: build}, 0
	m.logf("Starting machine-config-daemon %s", m.release.Payload.Version)
	return StepResult{Next: stepStartupCheck, Wait: WaitBusy, After: daemonStartTime}, nil
}

// beginSync is the start of every sync. It returns what to do instead, if the
// daemon has been replaced or has no Node.
func (m *machine) beginSync(ctx context.Context) (*StepResult, error) {
	build, err := m.deployedBuild(ctx)
	if err != nil {
		return nil, err
	}
	if build != m.daemon.build {
		return new(then(stepAwaitDaemon)), nil
	}
	if err = m.refreshNode(ctx); apierrors.IsNotFound(err) {
		return &StepResult{Next: m.last.Next, Wait: WaitIdle}, nil
	}
	if err != nil {
		return nil, err
	}
	return nil, m.deliverCertificates(ctx)
}

// sync is the steady state, which a process reaches once its start-up check has succeeded.
func (m *machine) sync(ctx context.Context) (StepResult, error) {
	m.daemon.checked = true
	if instead, err := m.beginSync(ctx); instead != nil {
		return *instead, nil
	} else if err != nil {
		return StepResult{}, err
	}
	if err := m.monitorDrift(); err != nil {
		return StepResult{}, err
	}
	if drain.Outstanding(m.node) != "" {
		m.logf("A previously requested drain has not yet completed. Waiting for machine-config-controller to finish draining node.")
		return StepResult{Next: stepSync, Wait: WaitIdle}, nil
	}
	from, to, err := m.neededUpdate(ctx)
	if err != nil {
		return StepResult{}, fmt.Errorf("prepping update: %w", err)
	}
	if to == nil {
		m.failures = 0
		return StepResult{Next: stepSync, Wait: WaitIdle}, nil
	}
	if err := m.preflight(from); err != nil {
		return StepResult{}, err
	}
	return m.startUpdate(from, to), nil
}

// neededUpdate returns two nil configs if the node has nothing to do.
func (m *machine) neededUpdate(ctx context.Context) (from, to *mcfgv1.MachineConfig, err error) {
	if to, err = m.annotatedConfig(ctx, mco.DesiredConfig); err != nil {
		return nil, nil, err
	}
	if from = to; m.node.Annotations[mco.CurrentConfig] != to.Name {
		if from, err = m.annotatedConfig(ctx, mco.CurrentConfig); err != nil {
			return nil, nil, err
		}
	}
	onDisk, err := m.overridingConfig(from)
	switch {
	case err != nil:
		return nil, nil, err
	case onDisk != nil:
		return onDisk, to, nil
	case from.Name != to.Name:
		return from, to, nil
	case m.state() != mco.StateDone:
		m.logf("current+desiredConfig is %s but state is %s", to.Name, m.state())
		return from, to, nil
	}
	return nil, nil, nil
}

// overridingConfig returns the config on disk if the daemon believes it over the annotated one.
func (m *machine) overridingConfig(annotated *mcfgv1.MachineConfig) (*mcfgv1.MachineConfig, error) {
	if !m.release.Node.Startup.TrustsDisk {
		return nil, nil
	}
	onDisk, err := m.readConfig(mco.CurrentConfigPath)
	if errors.Is(err, fs.ErrNotExist) || err == nil && onDisk.Name == annotated.Name {
		return nil, nil
	}
	return onDisk, err
}

func (m *machine) preflight(annotated *mcfgv1.MachineConfig) error {
	policy := m.release.Node.Validation.Preflight
	if policy == release.PreflightNone {
		return nil
	}
	if m.disk.has(mco.ForceFilePath) {
		m.logf("Skipping preflight config drift check; %s present", mco.ForceFilePath)
		return nil
	}
	config, err := m.readConfig(mco.CurrentConfigPath)
	if errors.Is(err, fs.ErrNotExist) && policy == release.PreflightDiskOrAnnotation {
		config, err = annotated, nil
	}
	if err != nil {
		return fmt.Errorf("could not get on-disk config: %w", err)
	}
	if err := m.validate(config); err != nil {
		m.eventf("PreflightConfigDriftCheckFailed", "%v", err)
		return err
	}
	return nil
}

// unreconcilableError is a change that the daemon refuses to attempt.
type unreconcilableError struct{ error }

// degrade reports a failed sync on the Node, and schedules the next.
func (m *machine) degrade(ctx context.Context, cause error) StepResult {
	state := mco.StateDegraded
	if errors.As(cause, &unreconcilableError{}) {
		state = mco.StateUnreconcilable
	}
	m.logf("Marking %s due to: %v", state, cause)
	annotations := map[string]string{mco.State: state}
	if reason := cause.Error(); m.release.Node.Messages.Reason {
		annotations[mco.Reason] = strings.ToValidUTF8(reason[:min(len(reason), maxReasonLength)], "")
	}
	err := m.refreshNode(ctx)
	if err == nil {
		err = m.annotate(ctx, annotations)
	}
	if err != nil {
		m.logf("Error setting %s annotation for node %s: %v", state, m.spec.Name, err)
	}
	if m.daemon.checked || m.last.Next == stepSync {
		return m.backOff(stepSync)
	}
	return m.backOff(stepStartupCheck)
}
