package nodes

import (
	"bufio"
	"context"
	"errors"
	"io"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mcosim/mcosim/fakenode"
	"github.com/mcosim/mcosim/harness/internal/dev/testhost"
	"github.com/mcosim/mcosim/harness/internal/infra/engine"
	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/reexec"
)

func TestOpenoutEngines(t *testing.T) {
	o := testhost.Owner(t)
	t.Setenv("PATH", t.TempDir())
	t.Setenv("CONTAINER_HOST", "")
	t.Setenv("CONTAINERS_CONF", os.DevNull)
	t.Setenv("DOCKER_HOST", "unix://"+filepath.Join(o.Dir(), "absent.sock"))
	for _, tc := range []struct {
		name, want string
		code       exit.Code
	}{
		{Podman, "Install podman", exit.Environment},
		{Docker, "Start Docker", exit.Environment},
		{"podmen", `"podman"`, exit.BadInput},
	} {
		if _, err := Open(t.Context(), tc.name, "", o, nil); exit.CodeOf(err) != tc.code || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("Open(%s) = %v, want code %d and %q", tc.name, err, tc.code, tc.want)
		}
	}
	var progress strings.Builder
	auto, err := Open(t.Context(), Auto, "", o, &progress)
	must.Do(t, err)
	if auto.Name() != Process || !strings.Contains(progress.String(), "Nodes: process") {
		t.Errorf("auto chose %s and said %q", auto.Name(), &progress)
	}
}

func TestAutoPrefersAWorkingEngine(t *testing.T) {
	testhost.Require(t, Podman)
	auto, err := Open(t.Context(), Auto, "", testhost.Owner(t), nil)
	must.Do(t, err)
	must.Do(t, auto.Close())
	if auto.Name() != Podman || !auto.Remote() {
		t.Errorf("auto chose %s", auto.Name())
	}
}

func TestPortAdmitsOnlyItsToken(t *testing.T) {
	p, err := listen()
	must.Do(t, err)
	defer p.close()
	conn, err := net.Dial("tcp", p.listener.Addr().String())
	must.Do(t, err)
	defer conn.Close()
	_, err = io.WriteString(conn, strings.Repeat("0", len(p.token)))
	must.Do(t, err)
	if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("after a wrong token, read gave %v, want a closed connection", err)
	}
}

// This is a container's life without the container.
func TestAnyExecutableCanBeANode(t *testing.T) {
	p, err := listen()
	must.Do(t, err)
	defer p.close()
	cmd, err := reexec.Command(entryPoint, p.listener.Addr().String(), t.TempDir())
	must.Do(t, err)
	cmd.Env = append(os.Environ(), fakenode.TokenVariable+"="+p.token)
	ended := make(chan error)
	go func() { ended <- owner.Run(t.Context(), cmd) }()

	conn := <-p.boots
	node, err := fakenode.Remote(conn, machine.Spec{Name: "master-0"})
	must.Do(t, err)
	must.Do(t, node.Edit(t.Context(), machine.Edit{Write: map[string]machine.File{"/etc/motd": {Contents: []byte("hi"), Mode: 0o600}}}))
	snapshot, err := node.Inspect(t.Context())
	must.Do(t, err)
	if got := snapshot.Files["/etc/motd"]; string(got.Contents) != "hi" || got.Mode != 0o600 {
		t.Errorf("/etc/motd = %+v", got)
	}
	if err := node.Edit(t.Context(), machine.Edit{Write: map[string]machine.File{"/etc/motd/under": {}}}); err == nil {
		t.Error("the node's refusal did not cross the channel")
	}
	must.Do(t, conn.Close())
	must.Do(t, <-ended)
	if _, err := node.Inspect(t.Context()); err == nil {
		t.Error("a node that has ended still answers")
	}
}

func TestNodeBinaryBesideIsChecked(t *testing.T) {
	script := filepath.Join(t.TempDir(), "mcosim-node")
	must.Do(t, os.WriteFile(script, []byte("#!/bin/sh\n"), 0o700))
	if err := checkNodeBinary(script); err == nil || !strings.Contains(err.Error(), "not a static Linux binary") {
		t.Errorf("got %v", err)
	}
}

// dynamicImage returns the image of a running shell.
func dynamicImage(t *testing.T) image {
	if runtime.GOOS != "linux" {
		t.Skip("needs /proc")
	}
	shell := exec.CommandContext(t.Context(), "/bin/sh", "-c", "echo $$; read _")
	_, err := shell.StdinPipe()
	must.Do(t, err)
	stdout, err := shell.StdoutPipe()
	must.Do(t, err)
	must.Do(t, shell.Start())
	t.Cleanup(func() { _ = shell.Wait() })
	pid, err := bufio.NewReader(stdout).ReadString('\n')
	must.Do(t, err)
	files, err := imageOfProcess("/proc/" + strings.TrimSpace(pid))
	must.Do(t, err)
	return files
}

func forEachEngine(t *testing.T, test func(*testing.T, *containerRuntime)) {
	for _, name := range []string{Podman, Docker} {
		t.Run(name, func(t *testing.T) { test(t, openForTest(t, name).(*containerRuntime)) })
	}
}

func TestDynamicExecutableRunsAndItsEndIsExplained(t *testing.T) {
	forEachEngine(t, func(t *testing.T, r *containerRuntime) {
		var err error
		r.image, err = dynamicImage(t).load(t.Context(), r.engine, io.Discard)
		must.Do(t, err)
		// The shell takes the harness's address for a script, and says so.
		_, err = create(t, r, files()).Inspect(t.Context())
		if err == nil || !strings.Contains(err.Error(), "exit status") || !strings.Contains(err.Error(), "127.0.0.1:") {
			t.Errorf("got %v, want the shell's complaint", err)
		}
	})
}

func TestTheNextMachineOfANameGetsTheContainerWithAnEmptyDisk(t *testing.T) {
	forEachEngine(t, func(t *testing.T, r *containerRuntime) {
		first := create(t, r, files("/etc/first"))
		ignite(t, first)
		disk := first.Location()
		must.Do(t, first.Close())

		second := create(t, r, files("/etc/second"))
		ignite(t, second)
		if got := inspect(t, second).Files; second.Location() != disk || got["/etc/first"].Contents != nil || got["/etc/second"].Contents == nil {
			t.Errorf("after %s, the disk is %s and holds %v", disk, second.Location(), slices.Collect(maps.Keys(got)))
		}
	})
}

func TestSweepRemovesOnlyDeadOwners(t *testing.T) {
	forEachEngine(t, func(t *testing.T, r *containerRuntime) {
		live := create(t, r, files())
		step(t, live)

		// An owner whose folder was wiped has no clean-up left, only labels.
		dead, err := owner.Claim()
		must.Do(t, err)
		defer dead.Close()
		open := map[string]func(context.Context, *owner.Owner) (engine.Engine, error){Podman: engine.OpenPodman, Docker: engine.OpenDocker}
		e, err := open[r.name](t.Context(), dead)
		must.Do(t, err)
		defer e.Close(t.Context())
		left, err := e.Create(t.Context(), engine.Spec{Name: "left-" + dead.ID(), Image: r.image, Command: []string{entryPoint}, Disk: diskDir})
		must.Do(t, err)
		must.Do(t, os.Remove(filepath.Join(dead.Dir(), "owner.lock")))

		must.Do(t, r.engine.RemoveOwned(t.Context(), r.owner.Dead))
		if _, err := left.Ended(t.Context()); err == nil {
			t.Error("the dead owner's container is still there")
		}
		step(t, live)
	})
}
