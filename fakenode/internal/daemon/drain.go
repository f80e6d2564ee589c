package daemon

import (
	"context"
	"fmt"
	"time"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

const (
	drainTimeout    = time.Hour
	uncordonTimeout = 10 * time.Minute
	drainTries      = 5

	topologyAnnotation = mco.Prefix + "controlPlaneTopology"
)

func (d *Daemon) drain(ctx context.Context) (machine.StepResult, error) {
	if err := d.refreshNode(ctx); err != nil {
		return machine.StepResult{}, err
	}
	if d.node.Annotations[topologyAnnotation] == "SingleReplica" {
		d.host.Logf("Drain not required, skipping")
		return d.advance(), nil
	}
	attempt := d.drainItself
	if d.release.Node.Update.Drain == release.DrainByController {
		attempt = d.requestDrain
	}
	if wait, err := attempt(ctx); err != nil || wait > 0 {
		return d.waitFor(wait), err
	}
	d.host.Logf("drain complete")
	return d.advance(), nil
}

// drainItself tries once, and returns how long to wait if pods remain.
func (d *Daemon) drainItself(ctx context.Context) (time.Duration, error) {
	progress := &d.update.drain
	if progress.started.IsZero() {
		progress.started = d.host.Now()
		d.host.Logf("Update prepared; beginning drain")
		d.eventf("Drain", "Draining node to update config.")
	}
	if err := d.cordon(ctx, true); err != nil {
		return 0, err
	}
	err := d.called(mco.Evict(ctx, d.api, d.host.Name()))
	if err == nil {
		return 0, nil
	}
	// An early wake-up may find the way clear, but is not one of the daemon's tries.
	if d.host.Now().Before(progress.nextTry) {
		return progress.nextTry.Sub(d.host.Now()), nil
	}
	progress.tries++
	d.host.LogErrorf("Draining failed with: %v, retrying", err)
	wait := time.Minute
	switch {
	case d.release.Node.Update.Drain == release.DrainFiveTries && progress.tries >= drainTries:
		return 0, fmt.Errorf("failed to drain node (%d tries): timed out waiting for the condition: %w", drainTries, err)
	case d.release.Node.Update.Drain == release.DrainFiveTries:
		wait = 10 * time.Second << (progress.tries - 1)
	case d.host.Now().Sub(progress.started) >= drainTimeout:
		return 0, fmt.Errorf("failed to drain node : %s after 1 hour", d.host.Name())
	case progress.tries > drainTries:
		wait = 5 * time.Minute
	}
	progress.nextTry = d.host.Now().Add(wait)
	return wait, nil
}

// requestDrain asks the drain controller, and returns how long it may yet take.
func (d *Daemon) requestDrain(ctx context.Context) (time.Duration, error) {
	progress := &d.update.drain
	if progress.started.IsZero() {
		progress.started = d.host.Now()
		d.host.Logf("Update prepared; requesting cordon and drain via annotation to controller")
		d.eventf("Drain", "Draining node to update config.")
		if err := d.annotate(ctx, map[string]string{mco.DesiredDrain: "drain-" + d.update.to.Name}); err != nil {
			return 0, err
		}
	}
	return d.awaitController("drain", progress.started.Add(drainTimeout), "1 hour")
}

// awaitController returns zero once the drain controller has done as asked, and otherwise the time left until the deadline.
func (d *Daemon) awaitController(verb string, deadline time.Time, limit string) (time.Duration, error) {
	if mco.OutstandingDrain(d.node) == "" {
		return 0, nil
	}
	if left := deadline.Sub(d.host.Now()); left > 0 {
		return left, nil
	}
	return 0, fmt.Errorf("failed to %s node: %s after %s. Please see machine-config-controller logs for more information", verb, d.host.Name(), limit)
}

func (d *Daemon) cordon(ctx context.Context, on bool) error {
	if d.node.Spec.Unschedulable == on {
		return nil
	}
	if err := d.called(mco.Cordon(ctx, d.api, d.host.Name(), on)); err != nil {
		return err
	}
	if err := d.refreshNode(ctx); err != nil {
		return err
	}
	d.lastWrite = d.node.ResourceVersion
	return nil
}

// uncordon returns how long the drain controller may yet take, or zero once it is done.
func (d *Daemon) uncordon(ctx context.Context) (time.Duration, error) {
	found := &d.configs
	first := found.uncordonBy.IsZero()
	if first {
		found.uncordonBy = d.host.Now().Add(uncordonTimeout)
		d.host.Logf("Completing pending config %s", found.current.Name)
	}
	if d.release.Node.Update.Drain != release.DrainByController {
		return 0, d.cordon(ctx, false)
	}
	if first {
		if err := d.annotate(ctx, map[string]string{mco.DesiredDrain: "uncordon-" + found.current.Name}); err != nil {
			return 0, err
		}
	}
	return d.awaitController("uncordon", found.uncordonBy, "10 minutes")
}
