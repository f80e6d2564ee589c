package testhost

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/mcosim/mcosim/harness/internal/infra/engine"
	"github.com/mcosim/mcosim/internal/must"
)

const interrupted = 130

func forEachSignal(t *testing.T, name string, test func(*testing.T, syscall.Signal)) {
	t.Run(name+"/SIGINT", func(t *testing.T) { test(t, syscall.SIGINT) })
	t.Run(name+"/SIGKILL", func(t *testing.T) { test(t, syscall.SIGKILL) })
}

// end signals a run, and waits until nothing that it started is running.
func (h *host) end(r *run, signal syscall.Signal) {
	h.t.Helper()
	must.Do(h.t, r.cmd.Process.Signal(signal))
	// Ctrl-C is the proper end of a run that has got as far as holding.
	if code := r.exit(); signal == syscall.SIGINT && code != interrupted && (code != 0 || !r.holds()) {
		h.t.Errorf("exit %d after Ctrl-C:\n%s", code, r)
	}
	h.wantNoProcesses()
}

// sweepAfter lets the next run remove the folder that a hard kill must leave.
func (h *host) sweepAfter(signal syscall.Signal) {
	if signal == syscall.SIGKILL {
		h.start(oneCase()...).wantExit(0)
	}
}

func TestFinishedRunLeavesNothing(t *testing.T) {
	h := newHost(t)
	h.start(oneCase()...).wantExit(0)
	h.wantNothingLeft()
	h.start(oneCase("--release", "4.9", "--artifacts", t.TempDir())...).wantExit(1)
	h.wantNothingLeft()
}

func TestEndedRunLeavesNothing(t *testing.T) {
	for name, stage := range map[string]func(*host, *run) bool{
		"with a folder":    func(h *host, _ *run) bool { return len(h.owners()) > 0 },
		"starting servers": func(h *host, _ *run) bool { return h.pidOf("kube-apiserver") != 0 },
		"installing": func(h *host, _ *run) bool {
			disks, _ := filepath.Glob(h.tmp + "/*/master-0*")
			return len(disks) > 0
		},
		"holding": func(_ *host, r *run) bool { return r.holds() },
	} {
		forEachSignal(t, name, func(t *testing.T, signal syscall.Signal) {
			h := newHost(t)
			r := h.start(oneCase("--keep")...)
			r.reach(func() bool { return stage(h, r) })
			h.end(r, signal)
			h.sweepAfter(signal)
			h.wantNothingLeft()
		})
	}
}

// engineView lists what an engine holds for one run.
type engineView struct {
	t   *testing.T
	cli engine.CLI
	id  string
}

func (h *host) view(r *run, name string) engineView {
	v := engineView{t: h.t}
	var err error
	if name == engine.Docker {
		v.cli, _, err = engine.DockerCLI()
	} else {
		v.cli, err = engine.PodmanCLI(Owner(h.t))
	}
	must.Do(h.t, err)
	r.reach(func() bool { return len(h.owners()) > 0 })
	v.id = h.owners()[0]
	return v
}

func (v engineView) list(args ...string) (mine []string) {
	// An engine can fail to list while something is being removed.
	var out []byte
	if !becomes(func() (listed bool) {
		var err error
		out, err = v.cli.Command(append(args, "--format", "{{.Labels}}")...).Output()
		_, transient := errors.AsType[*exec.ExitError](err)
		if !transient {
			must.Do(v.t, err)
		}
		return err == nil
	}, nil) {
		v.t.Fatalf("%s cannot list", v.cli.Name)
	}
	for line := range strings.Lines(string(out)) {
		if strings.Contains(line, v.id) {
			mine = append(mine, line)
		}
	}
	return mine
}

func (v engineView) running() int { return len(v.list("ps")) }

func (v engineView) wantEmpty() {
	v.t.Helper()
	if left := append(v.list("ps", "--all"), v.list("volume", "ls")...); len(left) > 0 {
		v.t.Errorf("%s still has containers or volumes: %q", v.cli.Name, left)
	}
}

func TestEndedRunLeavesNoContainers(t *testing.T) {
	for _, tc := range []struct {
		needs, engine, flag string
		// starting is a number of containers that run before the cluster is up.
		starting int
	}{
		{"podman", engine.Podman, "--nodes=podman", 2},
		{"docker", engine.Docker, "--nodes=docker", 2},
		{"kind", engine.Podman, "--backend=kind", 1},
	} {
		for _, stage := range []string{"starting", "holding"} {
			forEachSignal(t, tc.needs+"/"+stage, func(t *testing.T, signal syscall.Signal) {
				Require(t, tc.needs)
				h := newHost(t)
				h.env = append(h.env, "KIND_EXPERIMENTAL_PROVIDER=podman")
				r := h.start(oneCase("--keep", tc.flag)...)
				view := h.view(r, tc.engine)
				r.reach(func() bool { return (stage == "starting" || r.holds()) && view.running() >= tc.starting })
				h.end(r, signal)
				if n := view.running(); n > 0 && stage == "holding" {
					t.Errorf("%d containers still run", n)
				}
				h.sweepAfter(signal)
				view.wantEmpty()
				h.wantNothingLeft()
			})
		}
	}
}

func TestRunsSideBySide(t *testing.T) {
	for _, nodes := range []string{"process", "podman", "docker"} {
		t.Run(nodes, func(t *testing.T) {
			if nodes != "process" {
				Require(t, nodes)
			}
			h := newHost(t)
			held := h.start(oneCase("--nodes", nodes, "--keep")...)
			held.reach(func() bool { return len(h.owners()) > 0 })
			h.start(oneCase("--nodes", nodes)...).wantExit(0)
			held.reach(held.holds)
			if len(h.folders()) != 1 || h.pidOf("kube-apiserver") == 0 {
				t.Errorf("the other run disturbed the held one: %q, %v", h.folders(), h.processes())
			}
			must.Do(t, held.cmd.Process.Signal(syscall.SIGINT))
			held.wantExit(0)
			h.wantNothingLeft()
		})
	}
}
