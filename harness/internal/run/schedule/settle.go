package schedule

import (
	"cmp"
	"container/heap"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"
)

// A run that goes past either limit is taken never to settle. Both grow with
// the number of actors, since a pool's status changes for each of its nodes.
const (
	changesAllowed, changesPerActor = 50, 6
	runsAllowed, runsPerActor       = 5000, 50

	busyShown = 5
)

// Settle runs tasks until none is left but retries that change nothing. If that
// does not happen, busy says what kept going.
func (s *Scheduler) Settle(ctx context.Context) (busy []string, err error) {
	return s.runUntil(ctx, math.MaxInt64)
}

// RunFor is Settle that stops after d, with the clock moved on by just that much.
func (s *Scheduler) RunFor(ctx context.Context, d time.Duration) (busy []string, err error) {
	end := s.Elapsed() + d
	if d > 0 {
		busy, err = s.runUntil(ctx, end)
	}
	if len(busy) == 0 {
		s.now.Store(int64(end))
	}
	return busy, err
}

func (s *Scheduler) runUntil(ctx context.Context, end time.Duration) ([]string, error) {
	clear(s.changes)
	runs := map[*task]int{}
	for {
		t, err := s.next(ctx, end)
		if t == nil || err != nil {
			return nil, err
		}
		if !t.continues {
			t.startedIn = s.epoch
		}
		t.continues = false
		if err := t.actor.Run(ctx, t.key); err != nil {
			return nil, err
		}

		runs[t]++
		if runs[t] > runsAllowed+runsPerActor*s.actors {
			return []string{fmt.Sprintf("%s ran %d times", t, runs[t])}, nil
		}
		// Looking at every subject after every run would make large clusters quadratic.
		if runs[t]%changesAllowed == 0 {
			if busy := s.restless(); busy != nil {
				return busy, nil
			}
		}
	}
}

// next takes the next task off the queue and moves the clock to it. It returns
// nil if none is due by end.
func (s *Scheduler) next(ctx context.Context, end time.Duration) (*task, error) {
	for ctx.Err() == nil {
		if s.CatchUp != nil && (len(s.queue) == 0 || s.queue[0].due > s.Elapsed()) {
			changed, err := s.CatchUp(ctx)
			if err != nil {
				return nil, err
			}
			if changed {
				continue
			}
		}
		if len(s.queue) == 0 || s.queue[0].due > end {
			return nil, nil
		}
		t, _ := heap.Pop(&s.queue).(*task)
		if t.actor.held {
			t.actor.parked = append(t.actor.parked, t)
			continue
		}
		s.now.Store(int64(t.due))
		return t, nil
	}
	return nil, context.Cause(ctx)
}

// restless names what has changed most, if anything has changed too often.
func (s *Scheduler) restless() []string {
	most := 0
	for _, count := range s.changes {
		most = max(most, count)
	}
	if most <= changesAllowed+changesPerActor*s.actors {
		return nil
	}
	subjects := slices.SortedFunc(maps.Keys(s.changes), func(a, b string) int {
		return cmp.Or(cmp.Compare(s.changes[b], s.changes[a]), cmp.Compare(a, b))
	})
	var busy []string
	for _, subject := range subjects[:min(len(subjects), busyShown)] {
		busy = append(busy, fmt.Sprintf("%s changed %d times", subject, s.changes[subject]))
	}
	return busy
}
