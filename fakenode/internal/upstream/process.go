package upstream

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/fakenode/internal/host"
	"github.com/mcosim/mcosim/fakenode/internal/shim"
	"github.com/mcosim/mcosim/fakenode/internal/shim/wire"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/internal/synclog"
)

// Process is a real daemon, at first boot or in the cluster. It implements
// host.RealTime, and the host's lock guards it.
type Process struct {
	root    *Root
	machine shim.Machine
	build   *release.Daemon
	// api is nil at first boot.
	api client.Client

	// args is nil unless the DaemonSet is the model's, which has no arguments.
	args []string
	// invocations are the command lines that have yet to end. The first one runs.
	invocations []invocation
	// running is nil before the launch.
	running *launch
	log     *synclog.Tracker
	recheck *time.Timer
	// heartbeats counts the kubelet's, and heartbeatDue asks for one.
	heartbeats   int
	heartbeatDue bool

	// step is the one that the daemon is in, and waiting holds the calls that lead to others.
	step    string
	waiting []*boundary
	// rebootFailure is the error for the next request to reboot.
	rebootFailure error
	// end is why the process cannot go on.
	end error
}

// launch is one start of the binary.
type launch struct {
	cmd       *exec.Cmd
	listeners []net.Listener
	exited    bool
	// bundlesDue is set when the daemon first has nothing else to do.
	bundlesDue time.Time
}

// FirstBoot returns firstboot-complete-machineconfig.
func (r *Root) FirstBoot(h *host.Host, program *machine.Program) *Process {
	return r.Daemon(h, program, nil)
}

// Daemon returns the daemon.
func (r *Root) Daemon(h *host.Host, program *machine.Program, api client.Client) *Process {
	build := &program.Release
	return &Process{
		root: r, build: build, args: program.Args, api: api, step: machine.StepRun,
		log:     synclog.NewTracker(synclog.Daemon(h.Name())),
		machine: shim.Machine{Host: h, OS: build.Node.OS, Bind: r.bind},
	}
}

// Step starts the binary, lets it into its next step, or says how it is getting on.
func (p *Process) Step(ctx context.Context, name string, injected error) (machine.StepResult, error) {
	if name == machine.StepFirstBoot || name == machine.StepStartupCheck {
		return machine.Then(machine.StepRun), nil
	}
	if p.running == nil {
		if p.api != nil {
			p.startDaemon(ctx)
		} else if started, err := p.startFirstBoot(); !started {
			return machine.Then(machine.StepKubelet), err
		}
	}
	if next, crossing := p.cross(name, injected); crossing && p.end == nil {
		return machine.Then(next), nil
	}
	if p.end != nil && !p.machine.ShuttingDown() || errors.Is(p.end, host.ErrUnsupported) {
		return machine.StepResult{}, p.end
	}
	if p.api == nil {
		return p.followFirstBoot(), nil
	}
	return p.followDaemon(ctx)
}

func (p *Process) followDaemon(ctx context.Context) (machine.StepResult, error) {
	result := machine.StepResult{Next: p.step, Wait: machine.WaitIdle, Underway: true}
	if result.Edited = len(p.machine.TakeEdited()) > 0; result.Edited {
		p.heartbeatDue = true
	}
	// Only a change of its Node makes a daemon sync. A real kubelet's heartbeats see to that.
	if p.heartbeatDue {
		p.heartbeatDue, p.heartbeats = false, p.heartbeats+1
		if err := p.machine.Heartbeat(ctx, p.api, p.heartbeats); machine.Unreachable(err) {
			return result, err
		}
	}
	restartAt := p.log.RestartAt()
	if !restartAt.IsZero() && time.Now().After(restartAt) {
		p.machine.Logf("Restarting the daemon, whose next try would be the same start-up check")
		p.Kill()
		p.start()
	}
	wait, pending := time.Until(synclog.Later(restartAt, p.log.QuietAt())), len(p.log.Pending()) > 0
	if wait <= 0 && !pending {
		wait = p.bundleWait(ctx, time.Now())
	}
	if p.recheck != nil {
		p.recheck.Stop()
	}
	if wait > 0 {
		p.recheck = time.AfterFunc(wait, p.root.Signal)
	}
	result.Working, result.Awaited = wait > 0 || pending, p.log.Awaited()
	return result, p.end
}

func (p *Process) startDaemon(ctx context.Context) {
	for path, delivered := range map[string]bool{mco.KubeletCAPath: p.build.Node.Certificates.KubeletCA, mco.CloudCAPath: p.build.Node.Certificates.CloudCA} {
		if delivered {
			p.machine.Deliver(path)
		}
	}
	daemon, err := p.podInvocation(ctx)
	if err != nil {
		p.running, p.end = &launch{}, fmt.Errorf("%w: its pod cannot start: %w", host.ErrExited, err)
		return
	}
	p.invocations = []invocation{daemon}
	p.start()
}

func (p *Process) start() {
	p.running, p.log = &launch{}, synclog.NewTracker(synclog.Daemon(p.machine.Name()))
	if err := p.launch(p.running); err != nil {
		p.end = fmt.Errorf("%w: starting the daemon: %w", host.ErrUnsupported, err)
	}
}

func (p *Process) launch(l *launch) error {
	next := p.invocations[0]
	if err := errors.Join(p.root.furnish(p.machine.Host), p.root.furnishContainer(next.account)); err != nil {
		return err
	}
	if next.kubeconfig != nil {
		if err := p.machine.WriteFile("/var/lib/kubelet/kubeconfig", machine.File{Contents: next.kubeconfig, Mode: 0o600}); err != nil {
			return err
		}
	}
	for socket, serve := range map[string]func(net.Conn){
		wire.Socket:    func(conn net.Conn) { p.serveCall(l, conn) },
		shim.BusSocket: func(conn net.Conn) { p.serveBus(l, conn) },
	} {
		listener, err := p.root.listen(socket, serve)
		if err != nil {
			return err
		}
		l.listeners = append(l.listeners, listener)
	}
	cmd := p.root.command(next)
	output, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		return err
	}
	l.cmd = cmd
	go p.readLog(l, output)
	return nil
}

// whileRunning does something under the host's lock, unless that launch has been killed.
func (p *Process) whileRunning(l *launch, do func()) {
	p.machine.Lock()
	defer p.machine.Unlock()
	if p.running == l {
		do()
	}
}

// fail ends the process. In a standing cluster, an unknown command fails alone.
func (p *Process) fail(err error) {
	switch {
	case err == nil:
		return
	case errors.Is(err, host.ErrUnsupported) && p.machine.Standing():
		p.machine.NoteRefused(err)
	default:
		p.end = cmp.Or(p.end, err)
	}
	p.root.Signal()
}

func (p *Process) serveBus(l *launch, conn net.Conn) {
	err := shim.ServeBus(p.machine, conn)
	p.whileRunning(l, func() { p.fail(err) })
}

func (p *Process) readLog(l *launch, output io.Reader) {
	for lines := bufio.NewReader(output); ; {
		line, err := lines.ReadString('\n')
		if err != nil {
			break
		}
		p.whileRunning(l, func() { p.noteLine(strings.TrimSpace(line)) })
	}
	err := l.cmd.Wait()
	p.whileRunning(l, func() {
		l.exited = true
		if err != nil || p.api != nil {
			p.fail(fmt.Errorf("%w (%s)", host.ErrExited, l.cmd.ProcessState))
		}
		p.root.Signal()
	})
}

func (p *Process) logger(isError bool) func(format string, args ...any) {
	if isError {
		return p.machine.LogErrorf
	}
	return p.machine.Logf
}

// noShim is how Go says that a command does not exist. Its arguments are lost by then.
var noShim = regexp.MustCompile(`exec: "[^"]+": executable file not found|fork/exec \S+: no such file`)

func (p *Process) noteLine(text string) {
	line := p.log.Read(text, time.Now())
	if !line.Noise() && text != "" && (line.File != "reflector.go" || line.Severity != "I") {
		p.logger(line.IsError())("%s", line.Message)
		if p.machine.Standing() {
			p.root.Signal() // a user may be following the log
		}
	}
	switch {
	case noShim.MatchString(text):
		p.fail(fmt.Errorf("%w: no shim knows a command: %s", host.ErrUnsupported, line.Message))
	case line.Event == synclog.GaveUp && p.api == nil:
		p.fail(errors.New("it would only fail again each minute"))
	case line.Event == synclog.Started:
		p.heartbeatDue = true
	case !p.log.Running() && p.api != nil && p.step != machine.StepRun && len(p.waiting) == 0:
		p.reach(&boundary{step: machine.StepRun}) // the sync has failed in mid-step
	}
	if line.Event > synclog.Routine && (line.Event == synclog.SyncStarted || !p.log.Running()) {
		p.root.Signal()
	}
}

// Notice implements host.RealTime.
func (p *Process) Notice() { p.log.Changed(time.Now()) }

// Pause implements host.RealTime.
func (p *Process) Pause(paused bool) {
	if paused {
		p.signal(syscall.SIGSTOP)
	} else {
		p.signal(syscall.SIGCONT)
	}
}

// Kill implements host.RealTime.
func (p *Process) Kill() {
	if p.running == nil {
		return
	}
	p.signal(syscall.SIGKILL)
	for _, listener := range p.running.listeners {
		_ = listener.Close()
	}
	p.running, p.waiting = nil, nil
}

func (p *Process) signal(signal syscall.Signal) {
	if l := p.running; l != nil && l.cmd != nil && !l.exited {
		_ = syscall.Kill(-l.cmd.Process.Pid, signal)
	}
}
