package run

import (
	"context"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/synclog"
)

// realDaemon is what the harness knows of a daemon that runs between the calls of its machine.
type realDaemon struct {
	// said is the machine's last answer.
	said machine.StepResult
	// event says that the machine has yet to be told of a change.
	event     bool
	signalled atomic.Bool
	// silentUntil is the end of the time in which the daemon may object to a hand edit.
	silentUntil time.Time
}

func (m *member) underway() bool { return m.daemon.said.Underway }

// follow takes in what a machine says of its daemon.
func (f *fleet) follow(m *member, done machine.StepResult) {
	now := time.Now()
	if done.Underway {
		f.lastSignal = now
	}
	if done.Underway != m.underway() {
		f.lastEvent = now // so that a daemon is watched for a while after it has asked for a reboot
	}
	if done.Edited {
		m.daemon.silentUntil = now.Add(synclog.Silence)
	}
	m.daemon.said, m.daemon.event = done, false
}

// takeSignals wakes the machines that have more to tell, and reports whether there were any.
func (f *fleet) takeSignals() (woke bool) {
	for _, m := range f.members {
		if m.daemon.signalled.Swap(false) && m.underway() {
			f.wake(m)
			woke = true
		}
	}
	return woke
}

// Quiesce waits for the daemons that run in real time, all within one quiet period.
func (f *fleet) Quiesce(ctx context.Context, watch component.Watch) (changed bool, err error) {
	for {
		until, failure := f.restsAt()
		if !time.Now().Before(until) {
			return false, failure()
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

// restsAt returns when the wait for the daemons is over if nothing more happens, and what has then gone wrong.
func (f *fleet) restsAt() (until time.Time, failure func() error) {
	until, failure = synclog.Later(f.lastEvent.Add(synclog.EventDelay), f.lastSignal.Add(synclog.Skew)), func() error { return nil }
	for _, m := range f.members {
		name := m.actor.Name
		node, joined := f.cache.Lookup(nodeRef(name)).(*corev1.Node)
		if !joined {
			node = &corev1.Node{}
		}
		// A daemon that has asked for a drain waits for a controller, which may need the clock to move.
		if !m.underway() || m.actor.Held() || mco.OutstandingDrain(node) != "" {
			continue
		}
		state := node.Annotations[mco.State]
		overdue := state == mco.StateDone && node.Annotations[mco.CurrentConfig] != node.Annotations[mco.DesiredConfig]
		owesWork := overdue || state == "" || state == mco.StateWorking
		switch said := m.daemon.said; {
		case said.Working && said.Awaited != "" && !owesWork:
			return f.lastEvent.Add(synclog.DaemonPatience), func() error {
				return component.NotUnderstood("daemon of "+name, said.Awaited, f.recorder.endOfLog(name))
			}
		case said.Working:
			return synclog.Later(f.lastEvent, f.lastSignal).Add(synclog.DaemonPatience), func() error {
				return component.Crashed("the daemon of %s has stalled: it did nothing for %s. The end of its log:\n%s",
					name, synclog.DaemonPatience, f.recorder.endOfLog(name))
			}
		case overdue:
			until = synclog.Later(until, f.lastEvent.Add(synclog.Silence))
		}
		until = synclog.Later(until, m.daemon.silentUntil)
	}
	return until, failure
}

// pause makes a hold, or its end, reach the daemons that run in real time.
func (f *fleet) pause(ctx context.Context, pattern string, paused bool) error {
	for _, name := range f.matching(pattern) {
		if m := f.byName[name]; m.underway() {
			if err := m.Edit(ctx, machine.Edit{Pause: paused, Resume: !paused}); err != nil {
				return err
			}
			f.tell(m)
		}
	}
	return nil
}
