package run

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
)

// A real daemon runs between the calls of its machine, and says from its log whether it is at rest.
const (
	// quietPeriod lets every daemon see the last change, and log that it has.
	quietPeriod = 1500 * time.Millisecond
	// signalLag lets a daemon's last write follow its signal.
	signalLag = 300 * time.Millisecond
	// overduePeriod is the quiet period while a daemon at rest has a config to apply.
	overduePeriod = 20 * time.Second
	// daemonPatience outlasts a daemon's longest back-off, and its longest wait for the operator.
	daemonPatience = 150 * time.Second
)

// takeSignals wakes the machines that have more to tell, and reports whether there were any.
func (f *fleet) takeSignals() (woke bool) {
	for _, m := range f.members {
		if m.signalled.Swap(false) && m.underway {
			f.wake(m)
			woke = true
		}
	}
	return woke
}

// Quiesce waits for the daemons that run in real time, all within one quiet period.
func (f *fleet) Quiesce(ctx context.Context, watch component.Watch) (changed bool, err error) {
	for {
		until, working := f.restsAt()
		if !time.Now().Before(until) {
			if working != nil {
				return false, component.Crashed("the daemon of %s has stalled: it did nothing for %s. The end of its log:\n%s",
					working.actor.Name, daemonPatience, f.recorder.endOfLog(working.actor.Name))
			}
			return false, nil
		}
		select {
		case <-ctx.Done():
			return false, context.Cause(ctx)
		case <-watch.Arrived():
		case <-time.After(time.Until(until)):
		}
		if changed := watch.Drain(); changed || watch.Err() != nil {
			return changed, watch.Err()
		}
	}
}

// restsAt returns when the daemons count as at rest if nothing more happens. If one
// is working, it returns that one, and when it counts as stalled.
func (f *fleet) restsAt() (until time.Time, working *member) {
	quiet := quietPeriod
	for _, m := range f.members {
		if !m.underway || m.actor.Held() {
			continue
		}
		var annotations map[string]string
		if node, joined := f.cache.Lookup(nodeRef(m.actor.Name)).(*corev1.Node); joined {
			if mco.OutstandingDrain(node) != "" {
				continue // it waits for a controller, which may need the clock to move
			}
			annotations = node.Annotations
		}
		if m.working {
			working = m
		} else if annotations[mco.State] == mco.StateDone && annotations[mco.CurrentConfig] != annotations[mco.DesiredConfig] {
			quiet = overduePeriod
		}
	}
	lag := signalLag
	if working != nil {
		quiet, lag = daemonPatience, daemonPatience
	}
	return slices.MaxFunc([]time.Time{f.lastEvent.Add(quiet), f.lastSignal.Add(lag)}, time.Time.Compare), working
}

// pause makes a hold, or its end, reach the daemons that run in real time.
func (f *fleet) pause(ctx context.Context, pattern string, paused bool) error {
	for _, name := range f.matching(pattern) {
		if m := f.byName[name]; m.underway {
			if err := m.Edit(ctx, machine.Edit{Pause: paused, Resume: !paused}); err != nil {
				return err
			}
			f.tell(m)
		}
	}
	return nil
}
