package run

import (
	"cmp"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/scenario"
)

// fault is a fail step that lies in wait.
type fault struct {
	step scenario.Step
	// left is how often each machine has yet to fail. A negative count never runs out.
	left   map[*machine]int
	struck bool
}

func (c *Cluster) addFault(step scenario.Step) error {
	f := &fault{step: step, left: map[*machine]int{}}
	c.faults = append(c.faults, f)
	return c.eachMachine(step.Fail.Node, func(m *machine) error {
		f.left[m] = cmp.Or(step.Fail.Times, 1)
		return nil
	})
}

// takeFault returns the error with which a machine's step is to fail, if any.
func (c *Cluster) takeFault(m *machine, step string) string {
	for _, f := range c.faults {
		if f.step.Fail.Step != step || f.left[m] == 0 {
			continue
		}
		if f.struck = true; f.left[m] > 0 {
			f.left[m]--
			c.scheduler.Changed("the faults of " + m.actor.Name)
		}
		return cmp.Or(f.step.Fail.Error, "injected failure")
	}
	return ""
}

// noteUnusedFaults keeps a fault that never struck from passing as survived.
func (c *Cluster) noteUnusedFaults() {
	for _, f := range c.faults {
		if !f.struck && !f.step.Fail.Optional {
			c.journal.Mishaps = append(c.journal.Mishaps, record.Mishap{
				Where: f.step.Where(), Wanted: f.step.Fail.Step + " to fail", Got: "no machine reached that step",
			})
		}
	}
}
