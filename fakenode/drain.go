package fakenode

import (
	"context"
	"fmt"
	"time"

	"github.com/mcosim/mcosim/internal/drain"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/release"
)

const (
	drainTimeout    = time.Hour
	uncordonTimeout = 10 * time.Minute
	drainTries      = 5

	topologyAnnotation = mco.Prefix + "controlPlaneTopology"
	seeController      = "Please see machine-config-controller logs for more information"
)

func (m *machine) drain(ctx context.Context) (StepResult, error) {
	if err := m.refreshNode(ctx); err != nil {
		return StepResult{}, err
	}
	if m.node.Annotations[topologyAnnotation] == "SingleReplica" {
		m.logf("Drain not required, skipping")
		return m.advance(), nil
	}
	attempt := m.drainItself
	if m.release.Node.Update.Drain == release.DrainByController {
		attempt = m.requestDrain
	}
	if wait, err := attempt(ctx); err != nil || wait > 0 {
		return m.waitFor(wait), err
	}
	m.logf("drain complete")
	return m.advance(), nil
}

// drainItself tries once, and returns how long to wait if pods remain.
func (m *machine) drainItself(ctx context.Context) (time.Duration, error) {
	progress := &m.update.drain
	if progress.started.IsZero() {
		progress.started = m.now
		m.logf("Update prepared; beginning drain")
		m.eventf("Drain", "Draining node to update config.")
	}
	if err := m.cordon(ctx, true); err != nil {
		return 0, err
	}
	err := m.called(drain.Evict(ctx, m.api, m.spec.Name))
	if err == nil {
		return 0, nil
	}
	// An early wake-up may find the way clear, but is not one of the daemon's tries.
	if m.now.Before(progress.nextTry) {
		return progress.nextTry.Sub(m.now), nil
	}
	progress.tries++
	m.logf("Draining failed with: %v, retrying", err)
	wait := time.Minute
	switch {
	case m.release.Node.Update.Drain == release.DrainFiveTries && progress.tries >= drainTries:
		return 0, fmt.Errorf("failed to drain node (%d tries): timed out waiting for the condition: %w", drainTries, err)
	case m.release.Node.Update.Drain == release.DrainFiveTries:
		wait = 10 * time.Second << (progress.tries - 1)
	case m.now.Sub(progress.started) >= drainTimeout:
		return 0, fmt.Errorf("failed to drain node : %s after 1 hour", m.spec.Name)
	case progress.tries > drainTries:
		wait = 5 * time.Minute
	}
	progress.nextTry = m.now.Add(wait)
	return wait, nil
}

// requestDrain asks the drain controller, and returns how long it may yet take.
func (m *machine) requestDrain(ctx context.Context) (time.Duration, error) {
	progress := &m.update.drain
	if progress.started.IsZero() {
		progress.started = m.now
		m.logf("Update prepared; requesting cordon and drain via annotation to controller")
		m.eventf("Drain", "Draining node to update config.")
		if err := m.annotate(ctx, map[string]string{mco.DesiredDrain: "drain-" + m.update.to.Name}); err != nil {
			return 0, err
		}
	}
	if drain.Outstanding(m.node) == "" {
		return 0, nil
	}
	if left := drainTimeout - m.now.Sub(progress.started); left > 0 {
		return left, nil
	}
	return 0, fmt.Errorf("failed to drain node: %s after 1 hour. %s", m.spec.Name, seeController)
}

func (m *machine) cordon(ctx context.Context, on bool) error {
	if m.node.Spec.Unschedulable == on {
		return nil
	}
	if err := m.called(drain.Cordon(ctx, m.api, m.spec.Name, on)); err != nil {
		return err
	}
	if err := m.refreshNode(ctx); err != nil {
		return err
	}
	m.report.LastWrite = m.node.ResourceVersion
	return nil
}

// uncordon returns how long the drain controller may yet take, or zero once it is done.
func (m *machine) uncordon(ctx context.Context) (time.Duration, error) {
	found := &m.daemon.configs
	first := found.uncordonBy.IsZero()
	if first {
		found.uncordonBy = m.now.Add(uncordonTimeout)
		m.logf("Completing pending config %s", found.current.Name)
	}
	if m.release.Node.Update.Drain != release.DrainByController {
		return 0, m.cordon(ctx, false)
	}
	if first {
		if err := m.annotate(ctx, map[string]string{mco.DesiredDrain: "uncordon-" + found.current.Name}); err != nil {
			return 0, err
		}
	}
	if drain.Outstanding(m.node) == "" {
		return 0, nil
	}
	if left := found.uncordonBy.Sub(m.now); left > 0 {
		return left, nil
	}
	return 0, fmt.Errorf("failed to uncordon node: %s after 10 minutes. %s", m.spec.Name, seeController)
}
