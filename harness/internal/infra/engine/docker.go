package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/mcosim/mcosim/harness/internal/infra/owner"
)

// DockerCLI returns the docker client, pinned to the socket that DOCKER_HOST
// names or else to the first usual one.
func DockerCLI() (cli CLI, socket string, err error) {
	socket, err = findSocket("DOCKER_HOST", "/var/run/docker.sock",
		filepath.Join("/", os.Getenv("XDG_RUNTIME_DIR"), "docker.sock"),
		filepath.Join("/", os.Getenv("HOME"), ".docker", "run", "docker.sock"),
		filepath.Join("/", os.Getenv("HOME"), ".docker", "desktop", "docker.sock"))
	if err == nil && socket == "" {
		err = fmt.Errorf("docker: socket %w, and DOCKER_HOST is not set", ErrAbsent)
	}
	return CLI{Name: Docker, Env: []string{"DOCKER_HOST=unix://" + socket, "DOCKER_CONTEXT="}}, socket, err
}

// OpenDocker connects to Docker.
func OpenDocker(ctx context.Context, o *owner.Owner) (Engine, error) {
	cli, socket, err := DockerCLI()
	if err != nil {
		return nil, err
	}
	return connect(ctx, o, socket, cli, func() {})
}
