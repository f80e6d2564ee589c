package owner

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

const shell = "/bin/sh"

// A watcher is a shell that runs a script once this process has ended. It
// waits for the end of a pipe, which needs no signal handler and no kernel
// feature that macOS lacks. It leads a process group of its own, so Ctrl-C
// does not reach it.
type watcher struct {
	cmd      *exec.Cmd
	lifeline io.WriteCloser
}

// watch starts a watcher. Its script finds the last line that was written to the lifeline in $told.
func watch(script string) (*watcher, error) {
	cmd := exec.Command(shell, "-c", "trap '' INT QUIT TSTP\nwhile read -r line; do told=$line; done\n"+script)
	cmd.Dir = "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &watcher{cmd, lifeline}, cmd.Start()
}

// kill ends the watcher's process group without running its script.
func (w *watcher) kill() {
	_ = syscall.Kill(-w.cmd.Process.Pid, syscall.SIGKILL)
	_ = w.cmd.Wait()
}

// Process is a child that cannot outlive this process. Nor can its own
// children, unless they leave its process group.
type Process struct {
	cmd  *exec.Cmd
	tail Tail
	done chan struct{}
	err  error
}

// Start starts cmd, and stops it at the latest when the owner closes.
func (o *Owner) Start(cmd *exec.Cmd) (*Process, error) {
	p, err := start(cmd)
	if err != nil {
		return nil, err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.children = append(slices.DeleteFunc(o.children, (*Process).Ended), p)
	return p, nil
}

// Run runs cmd to its end, or to that of ctx. It is for commands that need no
// owner's folder. A failure comes with the end of the command's output.
func Run(ctx context.Context, cmd *exec.Cmd) error {
	p, err := start(cmd)
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		p.Stop()
		return context.Cause(ctx)
	case <-p.done:
	}
	if p.err != nil {
		return p.Exit()
	}
	return nil
}

func start(cmd *exec.Cmd) (*Process, error) {
	// The guard comes first, so that the child is never without one.
	guard, err := watch("kill -s KILL $told 0")
	if err != nil {
		return nil, err
	}
	p := &Process{cmd: cmd, done: make(chan struct{})}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	if !cmd.SysProcAttr.Setsid {
		cmd.SysProcAttr.Setpgid, cmd.SysProcAttr.Pgid = true, guard.cmd.Process.Pid
	}
	p.captureOutput()
	if err := cmd.Start(); err != nil {
		guard.kill()
		return nil, err
	}
	if cmd.SysProcAttr.Setsid {
		// A sandbox cannot join the guard's process group, so the guard is told of it.
		fmt.Fprintln(guard.lifeline, cmd.Process.Pid)
	}
	go func() {
		_ = cmd.Wait() // only the exit status counts, not a pipe that a grandchild holds open
		if cmd.ProcessState == nil || !cmd.ProcessState.Success() {
			p.err = &exec.ExitError{ProcessState: cmd.ProcessState}
		}
		guard.kill()
		close(p.done)
	}()
	return p, nil
}

func (p *Process) captureOutput() {
	if p.cmd.Stdout == nil {
		p.cmd.Stdout = &p.tail
	}
	if p.cmd.Stderr == nil {
		p.cmd.Stderr = &p.tail
	} else if _, direct := p.cmd.Stderr.(*os.File); !direct {
		p.cmd.Stderr = io.MultiWriter(&p.tail, p.cmd.Stderr)
	}
	// A grandchild may keep the pipes open.
	p.cmd.WaitDelay = time.Second
}

// Done is closed when the process has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Ended reports whether the process has ended.
func (p *Process) Ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Stop kills the process and waits for its end.
func (p *Process) Stop() {
	_ = p.cmd.Process.Kill()
	<-p.done
}

// Exit waits for the process to end, and describes how it did and what it last
// printed. It is never nil. It wraps an *exec.ExitError if the process failed.
func (p *Process) Exit() error {
	<-p.done
	return describeEnd(filepath.Base(p.cmd.Args[0]), p.err, &p.tail)
}

func describeEnd(name string, failure error, end *Tail) error {
	output := end.String()
	if output != "" {
		output = "; its last output:\n" + output
	}
	if failure == nil {
		return fmt.Errorf("%s ended%s", name, output)
	}
	return fmt.Errorf("%s ended (%w)%s", name, failure, output)
}
