package upstream

import (
	"strings"
	"time"
)

const (
	// failureLag is how long after the end of a sync its failure may be logged.
	failureLag = time.Second
	// watchLag is how long after the harness the daemon may see a change.
	watchLag = 200 * time.Millisecond
	// backOffPatience is how long a retry is waited for where a restart would do as well.
	backOffPatience = 3 * time.Second
	// driftPatience is how long a daemon gets to object to a hand edit. It checks the disk in silence, and apart from its syncs.
	driftPatience = 20 * time.Second
	// writeLag is how long after its objection it may write that to its Node.
	writeLag = 3 * time.Second
)

// syncs is what a daemon's log tells of its work. Its Node cannot tell: that says Done before any check has run.
type syncs struct {
	node string
	// checked says that the start-up check has succeeded.
	checked bool
	// queued says that the Node has changed since the last sync began.
	queued, syncing bool
	// succeeded and failed are about the last sync. Neither is set until the log says.
	succeeded, failed bool
	began, ended      time.Time
	// worldChanged is when the harness last saw a change that the daemon might act on.
	worldChanged time.Time
	// mayObjectUntil is set by a hand edit.
	mayObjectUntil time.Time
}

// note reads one message. mark says that it is of no other use, and news that the state may have changed.
func (s *syncs) note(message string, now time.Time) (mark, news bool) {
	has := func(prefix string) bool { return strings.HasPrefix(message, prefix) }
	switch {
	case message == "Updating Node "+s.node:
		s.queued = true
		return true, !s.syncing
	case has(`Started syncing node "` + s.node + `"`):
		s.queued, s.syncing, s.succeeded, s.failed, s.began = false, true, false, false, now
		return true, true
	case has(`Finished syncing node "` + s.node + `"`):
		s.syncing, s.ended = false, now
		return true, true
	case has("Error syncing node " + s.node + " "):
		s.failed = true
		return false, true
	case has("Marking Degraded") && now.Add(writeLag).Before(s.mayObjectUntil):
		s.mayObjectUntil = now.Add(writeLag)
		return false, true
	case has("In desired state"), has("In desired config"):
		s.checked = true
	case message == "Node "+s.node+" is already synced":
		s.succeeded = true
		return true, false
	}
	return has("Updating Node ") || has("Started syncing ") || has("Finished syncing "), false
}

type activity int

const (
	working activity = iota
	atRest
	// stuckInBackOff is a daemon that will not try its start-up check again for up to a minute.
	stuckInBackOff
)

// state also returns the time at which it will change if the log says nothing more.
func (s *syncs) state(now time.Time) (state activity, until time.Time) {
	switch {
	case s.syncing:
		return working, until
	case now.Before(s.mayObjectUntil):
		return working, s.mayObjectUntil
	case s.failed && s.began.After(s.worldChanged.Add(watchLag)):
		return atRest, until // the next try would fail in the same way
	case s.failed && !s.checked:
		state, until = stuckInBackOff, s.ended.Add(backOffPatience)
		if s.worldChanged.After(s.ended) {
			until = s.worldChanged.Add(backOffPatience)
		}
	case s.failed, s.queued, !s.checked:
		return working, until
	case s.succeeded:
		return atRest, until
	default:
		state, until = atRest, s.ended.Add(failureLag)
	}
	if now.Before(until) {
		return working, until
	}
	return state, time.Time{}
}
