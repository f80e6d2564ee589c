package nodes

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/infra/engine"
	"github.com/mcosim/mcosim/harness/internal/infra/sandbox"
	"github.com/mcosim/mcosim/internal/loopback"
	"github.com/mcosim/mcosim/internal/machine"
)

// confinement is the files of a machine that runs a real daemon. They are
// mounted and not copied, so that all machines share their memory.
type confinement struct {
	// onDisk is mounted on the machine's disk, where the daemon sees it.
	onDisk map[string]string
	// beside is mounted outside the disk, for the node's own program.
	beside map[string]string
}

// confine lists the mounts for a daemon. withProgram adds the node's program, for an engine that has no images.
func confine(ctx context.Context, daemon string, node image, withProgram bool) (*confinement, error) {
	program, err := filepath.EvalSymlinks(node[entryPoint])
	if err != nil {
		return nil, err
	}
	c := &confinement{
		onDisk: map[string]string{machine.DaemonBinary: daemon, machine.ShimBinary: program, os.DevNull: os.DevNull},
		beside: map[string]string{},
	}
	if withProgram {
		maps.Copy(c.beside, node)
		c.beside[entryPoint] = program
	}
	for _, binary := range []string{daemon, program} {
		libraries, err := sandbox.LibrariesAtRunTime(ctx, binary)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", binary, err)
		}
		for _, library := range libraries {
			c.onDisk[library] = library
		}
	}
	return c, nil
}

// apply takes a container's network away, and leaves it a way to these loopback addresses alone.
func (c *confinement) apply(spec *engine.Spec, relayDir string, addresses []string) (relays []io.Closer, err error) {
	spec.Env["GOMAXPROCS"] = "1" // the node only passes messages on, and a second thread would only spin
	spec.Env[machine.MountsVariable] = strings.Join(slices.Sorted(maps.Keys(c.onDisk)), ":")
	spec.Command[len(spec.Command)-1] = diskDir + machine.RootMount // the volume is the daemon's container
	spec.Mounts = maps.Clone(c.beside)
	spec.Mounts[machine.RelayDir] = relayDir
	for target, source := range c.onDisk {
		spec.Mounts[path.Join(diskDir, machine.RootMount, target)] = source
	}
	if err := os.Mkdir(relayDir, 0o700); err != nil {
		return nil, err
	}
	for _, address := range addresses {
		relay, err := loopback.Expose(relayDir, address)
		if err != nil {
			return relays, err
		}
		relays = append(relays, relay)
	}
	return relays, nil
}
