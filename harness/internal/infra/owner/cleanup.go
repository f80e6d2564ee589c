package owner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"time"
)

const (
	cleanupPrefix  = "cleanup-"
	cleanupTimeout = time.Minute
)

// Cleanup removes something that a run made outside its folder and that does
// not end with its processes, such as a container.
type Cleanup struct {
	script  string
	path    string
	janitor *watcher
	once    sync.Once
}

// Defer registers a shell script that runs when the owner closes. If the owner
// is killed it runs at once, and again in the next run, so it must be harmless
// to repeat. Call it before making what the script removes.
func (o *Owner) Defer(script string) (*Cleanup, error) {
	file, err := os.CreateTemp(o.Dir(), cleanupPrefix+"*.sh")
	if err != nil {
		return nil, err
	}
	_, err = file.WriteString(script)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	janitor, err := watch(script)
	if err != nil {
		return nil, err
	}
	cleanup := &Cleanup{script: script, path: file.Name(), janitor: janitor}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.cleanups = append(o.cleanups, cleanup)
	return cleanup, nil
}

// Run runs the script now, unless it has run or was dismissed.
func (c *Cleanup) Run() (err error) {
	c.once.Do(func() {
		err = RunScript(context.Background(), c.script)
		c.forget()
	})
	return err
}

// Dismiss says that there is nothing left to clean up.
func (c *Cleanup) Dismiss() { c.once.Do(c.forget) }

func (c *Cleanup) forget() {
	c.janitor.kill()
	_ = os.Remove(c.path)
}

// RunScript runs a shell script that cleans up, with a limit on its time.
func RunScript(ctx context.Context, script string) error {
	ctx, cancel := context.WithTimeout(ctx, cleanupTimeout)
	defer cancel()
	if err := Run(ctx, exec.Command(shell, "-c", script)); err != nil {
		return fmt.Errorf("clean up: %w", err)
	}
	return nil
}
