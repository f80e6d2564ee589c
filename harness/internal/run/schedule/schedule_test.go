package schedule

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// stage is a scheduler that notes each run as "name@time".
type stage struct {
	*Scheduler
	t    *testing.T
	runs []string
}

func newStage(t *testing.T, shuffle *rand.Rand) *stage { return &stage{Scheduler: New(shuffle), t: t} }

func (s *stage) actor(name string, then func(self *Actor)) *Actor {
	actor := &Actor{Name: name}
	actor.Run = func(_ context.Context, key string) error {
		s.runs = append(s.runs, fmt.Sprintf("%s%s@%s", name, key, s.Elapsed()))
		if then != nil {
			then(actor)
		}
		return nil
	}
	s.Add(actor)
	return actor
}

func (s *stage) settlesAfter(want ...string) {
	s.t.Helper()
	s.runs = nil
	if busy, err := s.Settle(s.t.Context()); err != nil || busy != nil {
		s.t.Fatalf("Settle = %v, %v", busy, err)
	}
	if diff := cmp.Diff(want, s.runs); diff != "" {
		s.t.Errorf("runs (-want +got):\n%s", diff)
	}
}

func TestOrderIsTimeThenActorThenKey(t *testing.T) {
	s := newStage(t, nil)
	a, b := s.actor("a", nil), s.actor("b", nil)
	s.Wake(a, "3", time.Hour)
	s.Wake(b, "1", 0)
	s.Wake(a, "2", 0)
	s.Wake(a, "1", time.Minute)
	s.Wake(a, "1", 0)
	s.Wake(a, "1", time.Second)
	s.settlesAfter("a1@0s", "a2@0s", "b1@0s", "a3@1h0m0s")
}

func TestSeedDecidesTheOrderOfTies(t *testing.T) {
	order := func(seed uint64) []string {
		s := newStage(t, rand.New(rand.NewPCG(seed, 0)))
		for _, name := range strings.Fields("a b c d e f") {
			s.Wake(s.actor(name, nil), "", 0)
		}
		if _, err := s.Settle(t.Context()); err != nil {
			t.Fatal(err)
		}
		return s.runs
	}
	if first, again, other := order(1), order(1), order(2); !slices.Equal(first, again) || slices.Equal(first, other) {
		t.Errorf("seed 1 gave %v and %v, seed 2 gave %v", first, again, other)
	}
}

func TestFruitlessRetryWaitsForAChange(t *testing.T) {
	s := newStage(t, nil)
	s.Wake(s.actor("failing", func(self *Actor) { s.Retry(self, "", time.Second) }), "", 0)
	s.settlesAfter("failing@0s")
	s.Wake(s.actor("writer", func(*Actor) { s.Changed("x") }), "", time.Minute)
	s.settlesAfter("writer@1m0s", "failing@1m1s")
}

func TestChangeDuringAnAttemptEarnsAnother(t *testing.T) {
	s := newStage(t, nil)
	step := 0
	s.Wake(s.actor("node", func(self *Actor) {
		if step++; step%2 == 1 {
			s.Continue(self, "", 2*time.Second)
		} else {
			s.Retry(self, "", time.Minute)
		}
	}), "", 0)
	s.Wake(s.actor("writer", func(*Actor) { s.Changed("x") }), "", time.Second)
	s.settlesAfter("node@0s", "writer@1s", "node@2s", "node@1m2s", "node@1m4s")
}

func TestHoldResumeAndCancel(t *testing.T) {
	s := newStage(t, nil)
	held, cancelled := s.actor("held", nil), s.actor("cancelled", nil)
	s.Hold(held)
	s.Wake(held, "", 0)
	s.Wake(cancelled, "", 0)
	s.Cancel(cancelled)
	s.Wake(s.actor("other", nil), "", time.Second)
	s.settlesAfter("other@1s")
	s.Resume(held)
	s.settlesAfter("held@1s")
}

func TestRunForStopsTheClock(t *testing.T) {
	s := newStage(t, nil)
	a := s.actor("a", nil)
	s.Wake(a, "1", time.Second)
	s.Wake(a, "2", time.Hour)
	if _, err := s.RunFor(t.Context(), time.Minute); err != nil {
		t.Fatal(err)
	}
	if want := []string{"a (2) is due in 59m0s"}; !slices.Equal(s.Pending(), want) {
		t.Errorf("pending = %q, want %q", s.Pending(), want)
	}
}

func TestClockHoldsForTheOutside(t *testing.T) {
	s := newStage(t, nil)
	a := s.actor("a", nil)
	s.Wake(a, "deadline", time.Minute)
	news := true
	s.CatchUp = func(context.Context) (bool, error) {
		had := news
		if news = false; had {
			s.Wake(a, "event", 0)
		}
		return had, nil
	}
	s.settlesAfter("aevent@0s", "adeadline@1m0s")
}

func TestEndlessWorkIsNamed(t *testing.T) {
	for want, changes := range map[string]bool{"the pool changed": true, "flapper ran": false} {
		s := newStage(t, nil)
		s.Wake(s.actor("flapper", func(self *Actor) {
			if changes {
				s.Changed("the pool")
			}
			s.Wake(self, "", time.Second)
		}), "", 0)
		if busy, err := s.Settle(t.Context()); err != nil || len(busy) != 1 || !strings.HasPrefix(busy[0], want) {
			t.Errorf("Settle = %q, %v; want %q", busy, err, want)
		}
	}
}

func TestEndedContextEndsTheRun(t *testing.T) {
	s := newStage(t, nil)
	ctx, cancel := context.WithCancelCause(t.Context())
	why := errors.New("why")
	s.Wake(s.actor("a", func(self *Actor) { cancel(why); s.Wake(self, "", 0) }), "", 0)
	if _, err := s.Settle(ctx); !errors.Is(err, why) {
		t.Errorf("Settle = %v, want %v", err, why)
	}
}
