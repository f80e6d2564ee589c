package engine

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/mcosim/mcosim/harness/internal/infra/owner"
)

// OpenPodman connects to podman's service, and starts one if there is none.
func OpenPodman(ctx context.Context, o *owner.Owner) (Engine, error) {
	socket, err := podmanSocket()
	if err != nil {
		return nil, err
	}
	if socket != "" {
		return connect(ctx, o, socket, CLI{Name: Podman, Env: []string{"CONTAINER_HOST=unix://" + socket}}, func() {})
	}
	cli, err := PodmanCLI(o)
	if err != nil {
		return nil, err
	}
	socket, service, err := startPodmanService(ctx, o, cli)
	if err != nil {
		return nil, err
	}
	return connect(ctx, o, socket, cli, service.Stop)
}

// podmanSocket returns the socket of a podman service that is already there, or "".
func podmanSocket() (string, error) {
	var usual []string
	switch {
	case os.Getenv("CONTAINERS_CONF")+os.Getenv("CONTAINERS_STORAGE_CONF") != "":
		// The usual service would ignore these settings.
	case runtime.GOOS == "darwin":
		usual = []string{filepath.Join(os.TempDir(), "podman", "podman-machine-default-api.sock")}
	case os.Geteuid() == 0:
		usual = []string{"/run/podman/podman.sock"}
	default:
		usual = []string{filepath.Join("/", os.Getenv("XDG_RUNTIME_DIR"), "podman", "podman.sock")}
	}
	return findSocket("CONTAINER_HOST", usual...)
}

// startPodmanService starts a service for this run alone, on the user's usual store.
func startPodmanService(ctx context.Context, o *owner.Owner, cli CLI) (socket string, service *owner.Process, err error) {
	file, err := os.CreateTemp(o.Dir(), "*.sock")
	if err != nil {
		return "", nil, err
	}
	socket = file.Name()
	_ = file.Close()
	if err := os.Remove(socket); err != nil {
		return "", nil, err
	}
	if len(socket) >= len(syscall.RawSockaddrUnix{}.Path) {
		return "", nil, fmt.Errorf("%s is too long a path for a socket; set TMPDIR to a shorter one", socket)
	}
	command := cli.Command("system", "service", "--time=0", "unix://"+socket)
	// An import that is cut short leaves its archive in TMPDIR. A user with no runtime folder keeps podman's state there too.
	if os.Geteuid() == 0 || os.Getenv("XDG_RUNTIME_DIR") != "" {
		command.Env = append(command.Env, "TMPDIR="+o.Dir())
	}
	if service, err = o.Start(command); err != nil {
		return "", nil, err
	}
	// The service has no way to say that it listens.
	err = wait.PollUntilContextCancel(ctx, 10*time.Millisecond, true, func(context.Context) (bool, error) {
		if service.Ended() {
			return false, service.Exit()
		}
		conn, err := net.Dial("unix", socket)
		return err == nil && conn.Close() == nil, nil
	})
	if err != nil {
		service.Stop()
		return "", nil, fmt.Errorf("start podman's service: %w", cmp.Or(context.Cause(ctx), err))
	}
	return socket, service, nil
}
