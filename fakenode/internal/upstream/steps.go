package upstream

import (
	"encoding/json"
	"net"
	"regexp"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/fakenode/internal/shim"
	"github.com/mcosim/mcosim/fakenode/internal/shim/wire"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/internal/synclog"
)

// A shim's call blocks the daemon. Some calls show that it is passing from one step
// to another, and those wait until the harness has had its turn at that point.

// boundary is the daemon on the threshold of a step.
type boundary struct {
	step string
	// call, if not nil, has yet to be carried out. answer lets the daemon go on.
	call   *wire.Call
	answer func()
	reply  wire.Reply
	// announced says that the harness knows of the step.
	announced bool
}

func (p *Process) serveCall(l *launch, conn net.Conn) {
	var call wire.Call
	if json.NewDecoder(conn).Decode(&call) != nil || len(call.Args) == 0 {
		return
	}
	answered := make(chan struct{})
	b := &boundary{call: &call, answer: func() { close(answered) }}
	p.whileRunning(l, func() {
		if b.step = p.stepOf(call); b.step != "" && !p.machine.ShuttingDown() {
			p.reach(b)
			return
		}
		var injected error
		reboots := slices.Contains(call.Args, shim.RebootUnit)
		if reboots {
			injected, p.rebootFailure = p.rebootFailure, nil
		}
		p.carryOut(b, injected)
		if reboots {
			b.step = machine.StepRun
			p.reach(b)
		} else {
			b.answer()
		}
	})
	<-answered // for ever, if the daemon is killed first; the boot soon ends too
	_ = json.NewEncoder(conn).Encode(b.reply)
}

// journalTag is what the daemon puts before a message to the journal. Newer ones quote the message.
var journalTag = regexp.MustCompile(`^machine-config-daemon\[\d+\]: "?`)

// stepOf returns the step that begins with this call, or "" if it begins none.
func (p *Process) stepOf(call wire.Call) string {
	line := strings.Join(call.Args, " ")
	message := journalTag.ReplaceAllString(call.Stdin, "")
	says := func(starts ...string) bool {
		return line == "logger" && slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(message, start) })
	}
	for step, start := range synclog.JournalLines {
		if says(start) {
			return step
		}
	}
	switch {
	case strings.HasPrefix(line, "rpm-ostree rebase "):
		return string(release.StepOSImage)
	case strings.HasPrefix(line, "rpm-ostree kargs "):
		return string(release.StepKernelArgs)
	case p.step != machine.StepRun && (line == "rpm-ostree cleanup -p" || says("Performing post config change action", "Rebooting node")):
		return machine.StepRun
	}
	return ""
}

func (p *Process) reach(b *boundary) {
	p.waiting = append(p.waiting, b)
	p.root.Signal()
}

// cross takes the daemon over the boundary at which it waits. Each takes two
// calls of Step: one ends the step before it, and one begins the step after it.
// It returns the name of the next step if the running one has ended.
func (p *Process) cross(name string, injected error) (next string, ended bool) {
	if len(p.waiting) > 0 && p.waiting[0].announced {
		b := p.waiting[0]
		p.step = name
		if name == machine.StepReboot {
			p.rebootFailure, injected = injected, nil
		}
		p.carryOut(b, injected)
		if name == string(release.StepOSImage) || name == string(release.StepKernelArgs) {
			// The call is the whole step, so the daemon is at the next boundary already.
			b.step = p.after(release.UpdateStep(name), b.reply)
			return b.step, true
		}
		if p.waiting = p.waiting[1:]; b.answer != nil {
			b.answer()
		}
	}
	if len(p.waiting) == 0 {
		return "", false
	}
	p.waiting[0].announced = true
	return p.waiting[0].step, true
}

func (p *Process) after(step release.UpdateStep, reply wire.Reply) string {
	if step == release.StepKernelArgs && reply.Code == 0 && machine.StoresConfigLast(p.build.Node.Update) {
		return string(release.StepStoreConfig)
	}
	return machine.StepRun
}

func (p *Process) carryOut(b *boundary, injected error) {
	call := b.call
	if call == nil {
		return
	}
	b.call = nil
	if len(call.Args) > 1 || call.Args[0] != "logger" {
		p.machine.Logf("%s%s", machine.CallPrefix, shim.CommandLine(*call))
	}
	var err error
	if injected != nil {
		b.reply = wire.Reply{Stderr: "error: " + injected.Error() + "\n", Code: 1}
	} else {
		b.reply, err = shim.Run(p.machine, *call)
	}
	if b.reply.Stderr != "" {
		p.logger(b.reply.Code != 0)("%s: %s", call.Args[0], strings.TrimSpace(b.reply.Stderr))
	}
	p.fail(err)
}
