// Package nodes gives fake machines somewhere to run: inside this process, or
// each in a container. Every runtime runs the same node code.
//
// A program that imports this package can itself be the node in a container:
// started under the name mcosim-node, it runs fakenode.Main instead of its own main.
package nodes

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/fakenode"
	"github.com/mcosim/mcosim/harness/internal/infra/engine"
	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/harness/internal/infra/sandbox"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/prose"
	"github.com/mcosim/mcosim/internal/reexec"
)

func init() { reexec.Handle(path.Base(entryPoint), fakenode.Main) }

// Names of the runtimes.
const (
	Auto    = "auto"
	Podman  = engine.Podman
	Docker  = engine.Docker
	Process = "process"
)

// Names returns the names that Open accepts.
func Names() []string { return []string{Auto, Podman, Docker, Process} }

// Runtime makes machines. It is safe for concurrent use.
type Runtime interface {
	// Name is Podman, Docker or Process.
	Name() string
	// Remote reports whether machines ignore Wiring and reach servers by themselves.
	Remote() bool
	// Create makes a machine with an empty disk and powers it on. It may return
	// before the machine is up; the machine's next call then waits.
	Create(ctx context.Context, spec machine.Spec, wiring Wiring) (Machine, error)
	// Close waits until its machines are gone. Close them first.
	Close() error
}

// Wiring connects a machine to the run.
type Wiring struct {
	// HTTP and Connect serve a machine in this process. Nil stands for a real connection over loopback.
	HTTP    http.RoundTripper
	Connect func(kubeconfig []byte) (client.Client, error)
	// Servers are the only addresses that a machine with a real daemon can reach.
	Servers []string
	// Signal is called, on any goroutine, when a step that is underway has more to tell.
	Signal func()
}

// Machine is a disk and its current boot. It takes one call at a time.
type Machine interface {
	machine.Control
	// PowerCycle ends the boot and starts another, with only the disk kept.
	// Like Create, it may return early.
	PowerCycle(ctx context.Context) error
	// Location tells a person where the disk is.
	Location() string
	// Close ends the machine and discards its disk, perhaps in the background.
	Close() error
}

// Open returns the named runtime. Auto takes the first engine that proves able
// to run a node, or else Process, and says which; no other name falls back.
// daemon is the binary of a real daemon, or "". With one, each machine is confined, and Process gives it a sandbox.
func Open(ctx context.Context, name, daemon string, o *owner.Owner, progress io.Writer) (Runtime, error) {
	if progress == nil {
		progress = io.Discard
	}
	switch name {
	case Process:
		if daemon == "" {
			return processRuntime{dir: o.Dir()}, nil
		}
		runtime, err := openContainers(ctx, name, daemon, o, progress)
		if err != nil {
			return nil, exit.Environment.Errorf("cannot confine a real daemon: %w; or use --nodes podman or docker", err)
		}
		return runtime, nil
	case Podman, Docker:
		runtime, err := openContainers(ctx, name, daemon, o, progress)
		if err != nil {
			return nil, exit.Environment.Errorf("cannot run nodes in %s: %w\n%s", name, err, cureFor(name, err))
		}
		return runtime, nil
	case Auto:
		return openAuto(ctx, daemon, o, progress)
	}
	return nil, exit.BadInput.Wrap(prose.Unknown("node runtime", name, Names()))
}

// CanConfine reports whether the named runtime may be able to run a real daemon. It
// starts no engine: one that is named is taken on trust, and fails in Open if it must.
func CanConfine(ctx context.Context, name, daemon string) error {
	if _, err := sandbox.Libraries(ctx, daemon); err != nil || name == Podman || name == Docker {
		return err
	}
	err := sandbox.Check(ctx)
	if err != nil && name != Process && hasEngine() {
		return nil
	}
	return err
}

func hasEngine() bool {
	_, podmanErr := exec.LookPath(Podman)
	_, _, dockerErr := engine.DockerCLI()
	return podmanErr == nil || dockerErr == nil
}

func openAuto(ctx context.Context, daemon string, o *owner.Owner, progress io.Writer) (Runtime, error) {
	reason := "found neither podman nor docker"
	for _, name := range []string{Podman, Docker} {
		runtime, err := openContainers(ctx, name, daemon, o, progress)
		switch {
		case err == nil:
			fmt.Fprintf(progress, "Nodes: %s containers (--nodes process is faster)\n", name)
			return runtime, nil
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case !errors.Is(err, engine.ErrAbsent):
			reason = name + " does not work; mcosim doctor says why"
		}
	}
	fmt.Fprintf(progress, "Nodes: process (%s)\n", reason)
	return Open(ctx, Process, daemon, o, progress)
}

// cureFor says what to do about an engine that does not work.
func cureFor(name string, err error) string {
	var cure string
	switch text := err.Error(); {
	case errors.Is(err, errNoNodeBinary):
		cure = "Put the mcosim-node of the same release archive beside this program"
	case errors.Is(err, engine.ErrAbsent) && name == Podman:
		cure = "Install podman 4 or later"
	case strings.Contains(text, "no space left"):
		cure = "Free some space in the engine's storage"
	case strings.Contains(text, "rlimit"):
		cure = "Set default_ulimits in containers.conf to no more than ulimit -Hn and ulimit -Hu"
	case strings.Contains(text, "crun"):
		cure = `Install runc and set runtime = "runc" in containers.conf`
	case strings.Contains(text, "reach the harness"):
		cure = "Use an engine whose host network is this host's, not that of a virtual machine"
	case name == Podman:
		cure = "Make podman info and podman run work for this user, or point CONTAINER_HOST at a podman socket"
	default:
		cure = "Start Docker and give this user access to its socket, or point DOCKER_HOST at it"
	}
	return cure + "; or use --nodes process"
}
