package run

import (
	"context"
	"fmt"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/scenario"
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

// reach carries out the steps that wait for p.
func (c *Cluster) reach(ctx context.Context, p point) error {
	for _, t := range c.triggers {
		if !t.watches(p) {
			continue
		}
		t.seen++
		if t.seen == t.nth() || t.seen > t.nth() && t.step.At.Every {
			if err := c.perform(ctx, t.step); err != nil {
				return err
			}
		}
	}
	return nil
}

// noteUnreachedPoints keeps a race that never took place from passing.
func (c *Cluster) noteUnreachedPoints() {
	for _, t := range c.triggers {
		if t.seen < t.nth() && !t.step.At.Optional {
			c.journal.Mishaps = append(c.journal.Mishaps, record.Mishap{
				Where:  t.step.Where(),
				Wanted: fmt.Sprintf("%s at occurrence %d of %s", t.step.Verb(), t.nth(), t.step.At.Name()),
				Got:    fmt.Sprintf("that point was reached %d times", t.seen),
			})
		}
	}
}
