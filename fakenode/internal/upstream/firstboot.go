package upstream

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/coreos/go-systemd/v22/unit"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
)

const firstBootUnit = machine.UnitDir + "/machine-config-daemon-firstboot.service"

// unitInvocations returns the daemon's command lines in a unit.
func unitInvocations(contents []byte) (all []invocation, err error) {
	options, err := unit.DeserializeOptions(bytes.NewReader(contents))
	if err != nil {
		return nil, err
	}
	for _, option := range options {
		words := strings.Fields(strings.ReplaceAll(option.Value, "\\\n", " "))
		i := slices.IndexFunc(words, func(word string) bool { return path.Base(word) == mco.DaemonName })
		switch {
		case option.Name != "ExecStart" || i < 0:
		case i == 0:
			// Today's daemon has to be told that it is in the host's root already.
			all = append(all, invocation{onHost: true, Container: mco.Container{Args: words[1:], Env: []string{"_MCD_DID_REEXEC=1"}}})
		case words[i-1] == "--entrypoint" && i+1 < len(words) && slices.Contains(words[:i], "/:"+machine.RootMount):
			all = append(all, invocation{Container: mco.Container{Args: words[i+2:]}}) // after the image
		default:
			return nil, fmt.Errorf("this is no container with the host at %s: %s", machine.RootMount, option.Value)
		}
	}
	return all, nil
}

// startFirstBoot begins the unit, or reports that it has nothing to do.
func (p *Process) startFirstBoot() (started bool, err error) {
	if !p.firstBootIsDue() {
		return false, nil
	}
	file, _ := p.machine.ReadFile(firstBootUnit)
	if p.invocations, err = unitInvocations(file.Contents); err != nil || len(p.invocations) == 0 {
		return false, err
	}
	p.start()
	return true, nil
}

// firstBootIsDue is the condition of the first-boot unit.
func (p *Process) firstBootIsDue() bool {
	_, due := p.machine.ReadFile(mco.EncapsulatedPath)
	if !due {
		p.machine.FinishFirstBoot()
	}
	return due
}

func (p *Process) followFirstBoot() machine.StepResult {
	if p.running.exited && !p.machine.ShuttingDown() {
		if p.invocations = p.invocations[1:]; len(p.invocations) == 0 {
			p.firstBootIsDue()
			return machine.Then(machine.StepKubelet)
		}
		p.Kill()
		p.start()
	}
	return machine.StepResult{Next: p.step, Wait: machine.WaitIdle, Underway: true, Working: true}
}
