package synclog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// The timings, for what neither the log nor the API proves.
const (
	// Skew is how far apart a program and the harness may see one event.
	Skew = 300 * time.Millisecond
	// Lag is how long after the end of a sync its writes, or the line that says that it failed, may arrive.
	Lag = time.Second
	// EventDelay lets a daemon see a change of its Node, and log that it has.
	EventDelay = 1500 * time.Millisecond
	// QueueDelay outlasts the 5 s for which the controller queues a pool or a node.
	QueueDelay = 7 * time.Second
	// RetryWait is how long a retry is waited for where a restart would do as well.
	RetryWait = 3 * time.Second
	// Silence is allowed for what a daemon does without a word, such as checking a hand edit.
	Silence = 20 * time.Second
	// BundleDelay outlasts the minute by which a daemon that has just started puts off its delivery of CA bundles.
	BundleDelay = 70 * time.Second
	// Patience is how long a program may owe work and change nothing. It outlasts the controller's longest back-off.
	Patience = 100 * time.Second
	// DaemonPatience also outlasts a daemon's longest wait for the operator.
	DaemonPatience = 150 * time.Second
)

// Tracker follows the log of one start of a program. It is not safe for concurrent use.
type Tracker struct {
	Table
	// changed is when the harness last saw a change that the program reads.
	changed time.Time
	quietAt time.Time
	// missing are the required lines that have not come.
	missing []requirement
	queues  map[string]*queue
	// unserved has the kinds that the program could not list, and whether it is waited for until it has.
	unserved map[string]bool
}

// queue is one key of one part of the program.
type queue struct {
	queued, succeeded bool
	// began has the time at which each sync began.
	began          []time.Time
	ended, retries int
}

func (q *queue) running() bool { return len(q.began) > q.ended }

// NewTracker returns the tracker of a program that has just been started.
func NewTracker(table Table) *Tracker {
	return &Tracker{Table: table, missing: slices.Clone(table.required), queues: map[string]*queue{}, unserved: map[string]bool{}}
}

// Changed notes a change of something that the program reads.
func (t *Tracker) Changed(now time.Time) { t.changed = now }

// Read takes in the next line.
func (t *Tracker) Read(text string, now time.Time) Line {
	line := t.Parse(text)
	t.missing = slices.DeleteFunc(t.missing, func(r requirement) bool {
		return r.event == line.Event && strings.HasPrefix(line.part(), r.part) && strings.HasPrefix(line.Key, r.key)
	})
	name := fmt.Sprintf("the sync of %s in %s", line.Key, line.part())
	q := cmp.Or(t.queues[name], &queue{})
	switch line.Event {
	case Queued:
		q.queued, t.queues[name] = true, q
	case SyncStarted:
		*q = queue{began: append(q.began, now), ended: q.ended, retries: max(q.retries-1, 0)}
		t.queues[name] = q
	case SyncSucceeded:
		q.succeeded = true
	case SyncEnded:
		if q.ended, t.queues[name] = q.ended+1, q; !q.succeeded {
			t.quietAt = Later(t.quietAt, now.Add(Lag))
		}
	case SyncFailed:
		if len(q.began) > 0 { // some such lines have other words in the key's place
			q.retries++
		}
	case KindUnserved:
		if !t.unserved[line.Key] {
			t.unserved[line.Key] = false
		}
	case KindListed:
		if t.unserved[line.Key] {
			t.quietAt = now.Add(QueueDelay) // whatever waited for the kind starts only now
		}
		delete(t.unserved, line.Key)
	}
	return line
}

// AwaitKind makes the program pending until it has listed a kind that is being added.
// It reports whether that is news.
func (t *Tracker) AwaitKind(key string) bool {
	news := !t.unserved[key]
	t.unserved[key] = true
	return news
}

// Pending lists what the program has yet to do. With nothing pending, it is at rest from QuietAt on.
func (t *Tracker) Pending() (pending []string) {
	for _, r := range t.missing {
		if r.event != Checked || !t.failing() {
			pending = append(pending, "it has not logged `"+r.String()+"`")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.queues)) {
		switch q := t.queues[name]; {
		case len(q.began) != q.ended:
			pending = append(pending, name+" has not ended")
		case q.retries > 0 && q.began[len(q.began)-1].After(t.changed.Add(Skew)):
			// It failed on the present inputs, so a retry would fail in the same way.
		case q.retries > 0 || q.queued:
			pending = append(pending, name+" is due")
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(t.unserved)) {
		if t.unserved[kind] || len(pending) > 0 {
			pending = append(pending, "it has not listed "+kind+", which has no CRD here")
		}
	}
	return pending
}

// QuietAt returns when the last sync has had all its effects.
func (t *Tracker) QuietAt() time.Time { return t.quietAt }

// Awaited returns a line that the log should have had by now, or "". If the API shows that the
// program has done its work all the same, then its log is not understood.
func (t *Tracker) Awaited() string {
	for _, name := range slices.Sorted(maps.Keys(t.queues)) {
		switch q := t.queues[name]; {
		case q.ended > len(q.began):
			return examples[SyncStarted]
		case q.ended == 0 && len(q.began) > 1:
			return examples[SyncEnded]
		}
	}
	if len(t.missing) > 0 {
		return t.missing[0].String()
	}
	return ""
}

func (r requirement) String() string {
	if r.part != "" {
		return examples[r.event] + " (in " + r.part + ")"
	}
	return examples[r.event] + r.key
}

// Running reports whether a sync is under way.
func (t *Tracker) Running() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(t.queues)), (*queue).running)
}

func (t *Tracker) failing() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(t.queues)), func(q *queue) bool { return q.retries > 0 })
}

// SyncsSince counts the syncs that began after a time, and those of them that have ended.
func (t *Tracker) SyncsSince(at time.Time) (began, ended int) {
	for _, q := range t.queues {
		for i, start := range q.began {
			if start.After(at) {
				began++
				ended += min(max(q.ended-i, 0), 1)
			}
		}
	}
	return began, ended
}

// RestartAt returns when to restart a daemon whose start-up check is due to be tried again, or
// the zero time. Its own back-off takes up to a minute, and a new process runs the same check.
func (t *Tracker) RestartAt() time.Time {
	if !t.failing() || !slices.Contains(t.missing, requirement{event: Checked}) || len(t.Pending()) == 0 {
		return time.Time{}
	}
	return Later(t.changed, t.quietAt.Add(-Lag)).Add(RetryWait)
}

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
