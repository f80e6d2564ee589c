// Package suite selects cases, and runs and judges them one after another on a
// control plane that they share. The command line, the Ginkgo suite and the
// public API all go through it.
package suite

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mcosim/mcosim/harness/internal/infra/controlplane"
	"github.com/mcosim/mcosim/harness/internal/infra/nodes"
	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/harness/internal/run"
	"github.com/mcosim/mcosim/internal/exit"
)

// lossNotice is how long a dying server may take to end once its requests fail.
const lossNotice = 10 * time.Second

// Lab is a control plane and a node runtime. It runs one case at a time.
type Lab struct {
	options Options
	owner   *owner.Owner
	env     run.Environment
	// lost ends when the control plane does.
	lost     context.Context
	markLost context.CancelCauseFunc
	// kept is the last case's cluster, with Options.Keep.
	kept *run.Cluster
	used bool
}

// Open starts what the options call for.
func Open(ctx context.Context, options Options) (*Lab, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	lab := &Lab{options: options}
	lab.env = run.Environment{Timeout: options.Timeout, Shared: options.Keep || options.Backend == Kind}
	lab.lost, lab.markLost = context.WithCancelCause(context.Background())
	if options.Backend == Memory {
		lab.env.Nodes = nodes.InMemory()
		return lab, nil
	}
	if err := lab.start(ctx); err != nil {
		return nil, errors.Join(exit.Environment.Wrap(err), lab.Close())
	}
	return lab, nil
}

func (lab *Lab) start(ctx context.Context) (err error) {
	if lab.owner, err = owner.Claim(); err != nil {
		return err
	}
	if lab.env.Nodes, err = nodes.Open(ctx, lab.options.Nodes, lab.owner, lab.options.Progress); err != nil {
		return err
	}
	startPlane := controlplane.StartEnvtest
	if lab.options.Backend == Kind {
		startPlane = controlplane.StartKind
	}
	if subject := lab.options.Subject; subject != nil {
		fmt.Fprintf(lab.options.Progress, "Testing %s\n", subject)
		lab.env.Subject = subject.OwnedBy(lab.owner)
	}
	plane, err := startPlane(ctx, controlplane.Options{
		Owner: lab.owner, Progress: lab.options.Progress, KindImage: lab.options.KindImage, RealController: lab.env.Subject != nil,
	})
	if err != nil {
		return err
	}
	lab.env.Plane = plane
	go func() {
		select {
		case err := <-plane.Lost():
			lab.markLost(exit.Environment.Wrap(err))
		case <-lab.lost.Done():
		}
	}()
	return nil
}

// whilePlaneLives returns a context that also ends, with the reason, if the control plane dies.
func (lab *Lab) whilePlaneLives(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(lab.lost, func() { cancel(context.Cause(lab.lost)) })
	return ctx, func() { stop(); cancel(nil) }
}

// blameLoss trades a failed request for the end of the server behind it, whose
// last output has the cause, such as a full disk. ctx is from whilePlaneLives.
func blameLoss(ctx context.Context, err error) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(lossNotice):
		return err
	}
}

// vacate ends the last case and empties the control plane of it.
func (lab *Lab) vacate(ctx context.Context) error {
	if err := lab.closeKept(); err != nil {
		return err
	}
	if lab.used && lab.env.Plane != nil {
		if err := lab.env.Plane.Reset(ctx); err != nil {
			return blameLoss(ctx, fmt.Errorf("emptying the control plane: %w", err))
		}
	}
	lab.used = true
	return nil
}

func (lab *Lab) closeKept() error {
	kept := lab.kept
	if lab.kept = nil; kept == nil {
		return nil
	}
	return kept.Close()
}

// Close removes everything that the lab started.
func (lab *Lab) Close() error {
	lab.markLost(errors.New("the harness is closed"))
	err := lab.closeKept()
	if lab.env.Nodes != nil {
		err = errors.Join(err, lab.env.Nodes.Close())
	}
	if lab.env.Plane != nil {
		err = errors.Join(err, lab.env.Plane.Close())
	}
	if lab.owner != nil {
		err = errors.Join(err, lab.owner.Close())
	}
	return err
}
