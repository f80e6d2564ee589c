package fakenode

import (
	"testing"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
)

func TestTheStepAfterAnInterruptionOnlyNamesTheNext(t *testing.T) {
	for name, tc := range map[string]struct {
		before string
		edit   machine.Edit
		next   string
	}{
		"a reboot":                    {"write-files", machine.Edit{Reboot: true}, machine.StepFinalize},
		"a restart":                   {"write-files", machine.Edit{RestartDaemon: true}, machine.StepAwaitDaemon},
		"both":                        {"write-files", machine.Edit{Reboot: true, RestartDaemon: true}, machine.StepFinalize},
		"a reboot during a shutdown":  {machine.StepFinalize, machine.Edit{Reboot: true}, machine.StepFinalize},
		"a restart before any daemon": {machine.StepKubelet, machine.Edit{RestartDaemon: true}, machine.StepKubelet},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "4.9")
			r.join(r.render("a", ""))
			target := r.render("b", "nosmt")
			r.annotate(mco.DesiredConfig, target.Name)
			r.runTo(tc.before)

			must.Do(t, r.machine.Edit(t.Context(), tc.edit))
			got := must.Get(r.machine.Step(t.Context(), machine.StepRequest{Now: r.now, Programs: r.programs, Fail: "no step is to run"}))
			if got.Next != tc.next || got.Wait != machine.WaitBusy || len(got.Log) > 0 {
				r.failf("got %+v, want just %s next", got, tc.next)
			}
			r.last = got
			r.settle()
			r.wantDone(target)
		})
	}
}
