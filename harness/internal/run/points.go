package run

import (
	"context"
	"fmt"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/exit"
)

// point is a moment that the run has come to.
type point struct {
	name       string
	after      bool
	node, pool string
}

// trigger is a step that waits for its point.
type trigger struct {
	step scenario.Step
	seen int
}

func (t *trigger) nth() int { return max(t.step.At.Nth, 1) }

func (t *trigger) watches(p point) bool {
	at := t.step.At
	return at.Name() == p.name && (at.After != "") == p.after &&
		scenario.Matches(at.Node, p.node) && scenario.Matches(at.Pool, p.pool)
}

// triggers are the steps that wait for a point.
type triggers struct {
	waiting []*trigger
	perform func(context.Context, scenario.Step) error
}

func (ts *triggers) add(step scenario.Step) { ts.waiting = append(ts.waiting, &trigger{step: step}) }

// reach carries out the steps that wait for p.
func (ts *triggers) reach(ctx context.Context, p point) error {
	for _, t := range ts.waiting {
		if !t.watches(p) {
			continue
		}
		t.seen++
		if t.seen == t.nth() || t.seen > t.nth() && t.step.At.Every {
			if err := ts.perform(ctx, t.step); err != nil {
				return err
			}
		}
	}
	return nil
}

// unlogged is for a point that shows only in a daemon's journal. If it never came, the line may have been reworded.
func (ts *triggers) unlogged(lines map[string]string) error {
	for _, t := range ts.waiting {
		if line := lines[t.step.At.Name()]; line != "" && t.seen == 0 && !t.step.At.Optional {
			return exit.CannotTell.Errorf("%s: this step awaited the line `%s` in a daemon's journal, which never came", t.step.Where(), line)
		}
	}
	return nil
}

// unreached keeps a race that never took place from passing.
func (ts *triggers) unreached() (mishaps []record.Mishap) {
	for _, t := range ts.waiting {
		if t.seen < t.nth() && !t.step.At.Optional {
			mishaps = append(mishaps, record.Mishap{
				Where:  t.step.Where(),
				Wanted: fmt.Sprintf("%s at occurrence %d of %s", t.step.Verb(), t.nth(), t.step.At.Name()),
				Got:    fmt.Sprintf("that point was reached %d times", t.seen),
			})
		}
	}
	return mishaps
}
