package record

import (
	"testing"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/internal/mco"
)

func TestAConfigThatWasRenderedInPassingDoesNotCount(t *testing.T) {
	target := func(at time.Duration, name string) Entry {
		pool := &mcfgv1.MachineConfigPool{}
		pool.Name, pool.Spec.Configuration.Name = mco.Master, name
		return Entry{At: at, After: pool}
	}
	served := &mcfgv1.MachineConfig{}
	served.Name = "served"
	for name, test := range map[string]struct {
		timeline []Entry
		counts   bool
	}{
		"in passing":           {[]Entry{target(0, ""), target(1, "served"), target(1, "other")}, false},
		"in the end":           {[]Entry{target(1, "other"), target(1, "served")}, true},
		"changed later":        {[]Entry{target(1, "served"), target(2, "other")}, true},
		"changed after a step": {[]Entry{target(1, "served"), {At: 1, Type: Step}, target(1, "other")}, true},
	} {
		rec := &Record{Timeline: test.timeline, Bootstrap: Bootstrap{Rendered: map[string]*mcfgv1.MachineConfig{mco.Master: served}}}
		rec.InPassing = rec.RenderedInPassing()
		if got := rec.EverHad(served.Name, State{Objects: mco.Objects{served}}); got != test.counts {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
