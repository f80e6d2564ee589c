package engine

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/harness/internal/infra/sandbox"
)

// Sandboxes returns an engine that needs nothing installed: a container is a
// sandbox in the owner's folder. It has no images, so Mounts must bring the program.
func Sandboxes(ctx context.Context, o *owner.Owner) (Engine, error) {
	return sandboxes{o}, sandbox.Check(ctx)
}

// sandboxes leaves all cleaning up after a dead run to the owner.
type sandboxes struct{ owner *owner.Owner }

func (sandboxes) HasImage(context.Context, string) (bool, error)       { return false, nil }
func (sandboxes) Import(context.Context, string, io.Reader) error      { return errors.ErrUnsupported }
func (sandboxes) RemoveOwned(context.Context, func(string) bool) error { return nil }
func (sandboxes) Close(context.Context) error                          { return nil }

func (s sandboxes) Create(_ context.Context, spec Spec) (Container, error) {
	box := &sandboxContainer{owner: s.owner, disk: spec.Disk}
	box.spec = sandbox.Spec{Root: filepath.Join(s.owner.Dir(), spec.Name), Mounts: spec.Mounts, Command: spec.Command}
	for name, value := range spec.Env {
		box.spec.Env = append(box.spec.Env, name+"="+value)
	}
	// Some packages that the program may link make a temporary folder as they load.
	return box, errors.Join(os.MkdirAll(box.VolumeDir(), 0o755), os.Mkdir(filepath.Join(box.spec.Root, "tmp"), 0o755))
}

type sandboxContainer struct {
	owner   *owner.Owner
	spec    sandbox.Spec
	disk    string
	process *owner.Process
}

func (c *sandboxContainer) VolumeDir() string { return filepath.Join(c.spec.Root, c.disk) }

func (c *sandboxContainer) Start(context.Context) error {
	cmd, err := sandbox.Command(c.spec)
	if err == nil {
		c.process, err = c.owner.Start(cmd)
	}
	return err
}

func (c *sandboxContainer) Restart(ctx context.Context) error {
	c.process.Stop()
	return c.Start(ctx)
}

func (c *sandboxContainer) Ended(context.Context) (string, error) {
	if c.process == nil || !c.process.Ended() {
		return "", nil
	}
	return c.process.Exit().Error(), nil
}

func (c *sandboxContainer) Remove(context.Context) error {
	if c.process != nil {
		c.process.Stop()
	}
	return owner.RemoveAll(c.spec.Root)
}
