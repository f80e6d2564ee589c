// Package schedule is the one queue and the one clock of a run.
//
// Time is virtual: it stands still while anything is due, and then jumps to the
// next deadline. Tasks that are due at the same moment run in a fixed order, or
// in one drawn from a seed.
package schedule

import (
	"container/heap"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"
)

// Actor is something that the scheduler runs: a controller or a machine.
type Actor struct {
	Name string
	// Run does the work for one key. It asks for further runs through the
	// scheduler. An error ends the whole run.
	Run func(ctx context.Context, key string) error

	rank   int
	held   bool
	tasks  map[string]*task
	parked []*task
}

// Scheduler runs actors, on one goroutine.
type Scheduler struct {
	// CatchUp, if set, is called before the clock moves. It waits for whatever
	// runs in real time, and reports whether that brought any change.
	CatchUp func(ctx context.Context) (bool, error)

	now     atomic.Int64
	queue   queue
	shuffle *rand.Rand
	actors  int

	// epoch counts changes of state. A retry that failed within one epoch would
	// fail again, so it lies dormant until the next.
	epoch   uint64
	dormant []*task
	changes map[string]int
}

// New returns an idle scheduler. With a nil shuffle, simultaneous tasks run in
// the order in which their actors were added, and then by key.
func New(shuffle *rand.Rand) *Scheduler {
	return &Scheduler{shuffle: shuffle, changes: map[string]int{}}
}

// Elapsed is the virtual time since the start. Any goroutine may ask.
func (s *Scheduler) Elapsed() time.Duration { return time.Duration(s.now.Load()) }

// Now implements clock.PassiveClock.
func (s *Scheduler) Now() time.Time {
	return time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC).Add(s.Elapsed())
}

// Since implements clock.PassiveClock.
func (s *Scheduler) Since(t time.Time) time.Duration { return s.Now().Sub(t) }

// Add registers an actor.
func (s *Scheduler) Add(actor *Actor) {
	s.actors++
	actor.rank = s.actors
	actor.tasks = map[string]*task{}
}

// Wake runs a task after delay, unless it is due sooner already.
func (s *Scheduler) Wake(actor *Actor, key string, delay time.Duration) {
	s.enqueue(actor.task(key), s.Elapsed()+delay)
}

// Continue is Wake for the next step of an attempt that takes several runs.
func (s *Scheduler) Continue(actor *Actor, key string, delay time.Duration) {
	actor.task(key).continues = true
	s.Wake(actor, key, delay)
}

// Retry is Wake after a failure. If nothing changed during the attempt, the
// delay starts only when something does, so a lasting failure lets a run settle.
func (s *Scheduler) Retry(actor *Actor, key string, delay time.Duration) {
	t := actor.task(key)
	if t.startedIn != s.epoch {
		s.enqueue(t, s.Elapsed()+delay)
		return
	}
	if !t.dormant {
		s.dormant = append(s.dormant, t)
	}
	t.dormant, t.backOff = true, delay
}

// Changed notes a lasting change to subject, which is named if it never stops changing.
func (s *Scheduler) Changed(subject string) {
	s.epoch++
	s.changes[subject]++
	for _, t := range s.dormant {
		if t.dormant {
			s.enqueue(t, s.Elapsed()+t.backOff)
		}
	}
	s.dormant = s.dormant[:0]
}

// Cancel drops everything that is queued for an actor.
func (s *Scheduler) Cancel(actor *Actor) {
	for _, t := range actor.tasks {
		if t.index >= 0 {
			heap.Remove(&s.queue, t.index)
		}
		t.dormant, t.continues = false, false
	}
	actor.parked = nil
}

// Hold keeps an actor from running. A run can settle around it.
func (s *Scheduler) Hold(actor *Actor) { actor.held = true }

// Resume lets a held actor run what it has missed.
func (s *Scheduler) Resume(actor *Actor) {
	actor.held = false
	for _, t := range actor.parked {
		s.enqueue(t, s.Elapsed())
	}
	actor.parked = nil
}

// Held reports whether the actor is held.
func (a *Actor) Held() bool { return a.held }

func (a *Actor) task(key string) *task {
	t := a.tasks[key]
	if t == nil {
		t = &task{actor: a, key: key, index: -1}
		a.tasks[key] = t
	}
	return t
}

func (s *Scheduler) enqueue(t *task, due time.Duration) {
	t.dormant = false
	switch {
	case t.index < 0:
		t.due = due
		if s.shuffle != nil {
			t.lot = s.shuffle.Uint64()
		}
		heap.Push(&s.queue, t)
	case due < t.due:
		t.due = due
		heap.Fix(&s.queue, t.index)
	}
}

// Pending describes the tasks that are queued, soonest first.
func (s *Scheduler) Pending() []string {
	var pending []string
	for _, t := range slices.SortedFunc(slices.Values(s.queue), compare) {
		pending = append(pending, fmt.Sprintf("%s is due in %s", t, t.due-s.Elapsed()))
	}
	return pending
}

// UntilDue returns the time until the next task is due, or limit if that is sooner.
func (s *Scheduler) UntilDue(limit time.Duration) time.Duration {
	if len(s.queue) == 0 {
		return limit
	}
	return min(limit, s.queue[0].due-s.Elapsed())
}
