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
	left   map[string]int
	struck bool
}

type faults []*fault

// add returns the function that aims the new fault at a machine.
func (fs *faults) add(step scenario.Step) (arm func(machine string)) {
	f := &fault{step: step, left: map[string]int{}}
	*fs = append(*fs, f)
	return func(machine string) { f.left[machine] = cmp.Or(step.Fail.Times, 1) }
}

// take returns the error with which a machine's step is to fail, if any, and whether that used a failure up.
func (fs faults) take(name, step string) (failure string, usedUp bool) {
	for _, f := range fs {
		if f.step.Fail.Step != step || f.left[name] == 0 {
			continue
		}
		f.struck, usedUp = true, f.left[name] > 0
		if usedUp {
			f.left[name]--
		}
		return cmp.Or(f.step.Fail.Error, "injected failure"), usedUp
	}
	return "", false
}

// unused keeps a fault that never struck from passing as survived.
func (fs faults) unused() (mishaps []record.Mishap) {
	for _, f := range fs {
		if !f.struck && !f.step.Fail.Optional {
			mishaps = append(mishaps, record.Mishap{Where: f.step.Where(), Wanted: f.step.Fail.Step + " to fail", Got: "no machine reached that step"})
		}
	}
	return mishaps
}
