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
	"github.com/mcosim/mcosim/harness/internal/infra/kubelet"
	"github.com/mcosim/mcosim/harness/internal/infra/nodes"
	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/harness/internal/run"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
)

// lossNotice is how long a dying server may take to end once its requests fail.
const lossNotice = 10 * time.Second

// Harness is a control plane and a node runtime. It runs one case at a time.
type Harness struct {
	options Options
	owner   *owner.Owner
	env     run.Environment
	// plane is nil on the memory backend.
	plane controlplane.ControlPlane
	// lost ends when the control plane does.
	lost     context.Context
	markLost context.CancelCauseFunc
	// kept is the last case's cluster, with Options.Keep.
	kept     *run.Cluster
	standing standing
	// used says that a case has run on the plane, and spoiled that no other can.
	used, spoiled bool
}

// Open starts what the options call for.
func Open(ctx context.Context, options Options) (*Harness, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	h := &Harness{options: options}
	h.env = run.Environment{Components: options.Components, Timeout: options.Timeout, Shared: options.Keep || options.Backend == Kind}
	h.env.EnforcesBudgets = options.Backend == Kind
	h.lost, h.markLost = context.WithCancelCause(context.Background())
	if options.Backend == Memory {
		h.env.Nodes = nodes.InMemory()
		return h, nil
	}
	if err := h.start(ctx); err != nil {
		return nil, errors.Join(exit.Environment.Wrap(err), h.Close())
	}
	return h, nil
}

func (h *Harness) start(ctx context.Context) (err error) {
	if summary := h.options.Components.Summary(); summary != "" {
		fmt.Fprintln(h.options.Progress, "Testing", summary)
	}
	if h.owner, err = owner.Claim(); err != nil {
		return err
	}
	needs := h.options.Components.Describe().Needs
	if h.env.Nodes, err = nodes.Open(ctx, h.options.Nodes, needs.NodeBinary, h.owner, h.options.Progress); err != nil {
		return err
	}
	if !h.env.Nodes.Remote() && !h.options.Keep {
		// Only a kept cluster's disks are for people to look at.
		h.env.Nodes = nodes.InMemory()
	}
	if h.options.Keep {
		if err := h.prepareToStand(); err != nil {
			return err
		}
	}
	return h.startPlane(ctx)
}

func (h *Harness) startPlane(ctx context.Context) error {
	start, needs := controlplane.StartEnvtest, h.options.Components.Describe().Needs
	if h.options.Backend == Kind {
		start = controlplane.StartKind
	}
	extraKinds := needs.Kinds
	if h.options.Keep && extraKinds == nil { // those of a build include it
		extraKinds = []*mco.Kind{kubelet.MachineSets}
	}
	plane, err := start(ctx, controlplane.Options{
		Owner: h.owner, Progress: h.options.Progress, KindImage: h.options.KindImage,
		ExtraKinds: extraKinds, Workloads: needs.Workloads, RealTime: needs.Kinds != nil,
		Flags: h.standing.apiServerFlags,
	})
	if err != nil {
		return err
	}
	h.plane, h.env.APIServer, h.env.ServeKind = plane, plane, controlplane.Serve
	go func() {
		select {
		case err := <-plane.Lost():
			h.markLost(exit.Environment.Wrap(err))
		case <-h.lost.Done():
		}
	}()
	return nil
}

// WhileUp returns a context that also ends, with the reason, if the control plane or a standing cluster dies.
func (h *Harness) WhileUp(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(h.lost, func() { cancel(context.Cause(h.lost)) })
	return ctx, func() { stop(); cancel(nil) }
}

// blameLoss trades a failed request for the end of the server behind it, whose
// last output has the cause, such as a full disk. ctx is from WhileUp.
func blameLoss(ctx context.Context, err error) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(lossNotice):
		return err
	}
}

// vacate ends the last case and empties the control plane of it.
func (h *Harness) vacate(ctx context.Context) error {
	if err := h.closeKept(); err != nil {
		return err
	}
	switch {
	case h.spoiled:
		if err := h.replacePlane(ctx); err != nil {
			h.markLost(exit.Environment.Wrap(err))
			return context.Cause(h.lost)
		}
	case h.used && h.plane != nil:
		if err := h.plane.Reset(ctx); err != nil {
			return blameLoss(ctx, fmt.Errorf("emptying the control plane: %w", err))
		}
	}
	h.used = true
	return nil
}

func (h *Harness) replacePlane(ctx context.Context) error {
	old := h.plane
	h.plane, h.spoiled = nil, false
	if err := old.Close(); err != nil {
		return err
	}
	return h.startPlane(ctx)
}

func (h *Harness) closeKept() error {
	kept := h.kept
	h.kept = nil
	if kept == nil {
		return nil
	}
	h.spoiled = kept.SpoiledServer()
	return kept.Close()
}

// Close removes everything that the harness started.
func (h *Harness) Close() error {
	h.markLost(errors.New("the harness is closed"))
	err := errors.Join(h.standing.close(), h.closeKept())
	if h.env.Nodes != nil {
		err = errors.Join(err, h.env.Nodes.Close())
	}
	if h.plane != nil {
		err = errors.Join(err, h.plane.Close())
	}
	if h.owner != nil {
		err = errors.Join(err, h.owner.Close())
	}
	return err
}
