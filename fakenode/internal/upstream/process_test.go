package upstream

import (
	"errors"
	"slices"
	"testing"

	"github.com/mcosim/mcosim/fakenode/internal/host"
	"github.com/mcosim/mcosim/fakenode/internal/shim/wire"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/release"
)

func TestErrorsAndCallsAreMarkedInTheLog(t *testing.T) {
	boot := host.PowerOn(machine.Spec{Image: *must.Get(release.LoadBootImage("4.20"))}, host.Hardware{Disk: host.MemoryDisk()}, nil)
	var p *Process
	must.Do(t, boot.ByHand(func(h *host.Host) { p = (&Root{Signal: func() {}}).FirstBoot(h, &machine.Program{}) }))
	for _, severity := range []string{"I", "E", "W", "F"} {
		p.noteLine(severity + "0101 00:00:00.000000       1 update.go:1] said with " + severity)
	}
	p.carryOut(&boundary{call: &wire.Call{Args: []string{"usermod", "-p", "hash", "nobody-here"}}}, errors.New("refused"))
	result := must.Get(boot.Step(t.Context(), machine.StepRequest{}))
	var got []string
	for _, i := range result.Errors {
		got = append(got, result.Log[i])
	}
	if want := []string{"said with E", "said with F", "usermod: error: refused"}; !slices.Equal(got, want) || !slices.Contains(result.Log, machine.CallPrefix+"usermod -p MASKED nobody-here") {
		t.Errorf("got the errors %q in %q", got, result.Log)
	}
}
