// Package engine runs containers from local images, in podman or in Docker.
// It never pulls, and it talks only to an engine on this host.
package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// Names of the engines.
const (
	Podman = "podman"
	Docker = "docker"
)

// ErrAbsent says that the host has no such engine, as opposed to a broken one.
var ErrAbsent = errors.New("not found")

const (
	// imageLabel marks imported images, so that old ones can be pruned.
	imageLabel = "mcosim.dev/image"
	imageAge   = "24h"
)

// Engine is a container engine, on behalf of one owner.
type Engine interface {
	HasImage(ctx context.Context, name string) (bool, error)
	// Import makes an image of a tar archive. It also prunes those imported
	// more than a day ago that no container uses.
	Import(ctx context.Context, name string, archive io.Reader) error
	// Create makes a container and its volume, but does not start it.
	Create(ctx context.Context, spec Spec) (Container, error)
	// RemoveOwned removes the containers and volumes whose owner's ID matches.
	RemoveOwned(ctx context.Context, match func(id string) bool) error
	// Close removes all that the owner still has, and lets go of the engine.
	Close(ctx context.Context) error
}

// Spec describes a container. Unless it has Mounts, it shares the host's network,
// has no capabilities, and sees nothing of the host's files.
type Spec struct {
	// Name names both the container and its volume.
	Name    string
	Image   string
	Command []string
	Env     map[string]string
	// Disk is where the volume is mounted.
	Disk string
	// Mounts maps a path inside to a file or folder of this host, which is read-only there.
	// A container that has any gets no network, and rootCapabilities.
	Mounts map[string]string
}

// rootCapabilities are what it takes to be root of a folder. Both engines grant them by default.
var rootCapabilities = []string{"DAC_OVERRIDE", "SYS_CHROOT"}

// Container is a container and its volume.
type Container interface {
	// Start starts the container's process.
	Start(ctx context.Context) error
	// Restart kills the process and starts a new one.
	Restart(ctx context.Context) error
	// Ended returns how the process ended and what it printed, or "" if it runs.
	Ended(ctx context.Context) (string, error)
	// VolumeDir returns the volume's folder on the engine's host.
	VolumeDir() string
	Remove(ctx context.Context) error
}

// findSocket returns the socket that a variable names or, if it is not set, the
// first of the usual ones that exists. It returns "" if there is none.
func findSocket(variable string, usual ...string) (string, error) {
	if value := os.Getenv(variable); value != "" {
		path, local := strings.CutPrefix(value, "unix://")
		if !local {
			return "", fmt.Errorf("%s does not name a unix:// socket, and nodes must share this host's loopback", variable)
		}
		return path, nil
	}
	for _, path := range usual {
		if info, err := os.Stat(path); err == nil && info.Mode().Type() == os.ModeSocket {
			return path, nil
		}
	}
	return "", nil
}

func describeEnd(code int, logs []byte) string {
	return strings.TrimSpace(fmt.Sprintf("exit status %d\n%s", code, logs))
}
