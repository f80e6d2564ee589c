package run

import (
	"context"
	"slices"

	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/run/api"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/bootstrap"
	"github.com/mcosim/mcosim/sim/release"
)

// Subject is a controller that takes the place of the model's bootstrap
// renderer, producers, render, rollout and drain.
type Subject interface {
	// Stamp returns p with the operator and controller versions of this build.
	Stamp(p *release.Profile) *release.Profile
	// Bootstrap renders from the installer's files. refusal is the controller's
	// own failure to render them, and err the environment's.
	Bootstrap(ctx context.Context, p *release.Profile, files []manifest.File) (out bootstrap.Output, refusal, err error)
	// Deploy puts the controller in a cluster, where it starts once it has a ControllerConfig.
	Deploy(p *release.Profile, kubeconfig []byte, logf func(format string, args ...any)) (Outside, error)
}

// Outside is a controller that runs in real time.
type Outside interface {
	// Await blocks until cache.Drain has brought news, or until there is evidence
	// that the controller has nothing left to do. The virtual clock holds meanwhile.
	Await(ctx context.Context, cache *api.Cache) (news bool, err error)
	Stop() error
}

// subjectActor is the name under which a Subject's log is recorded.
const subjectActor = "controller"

// adopt makes p the present release.
func (c *Cluster) adopt(p *release.Profile) {
	if c.profile = p; c.env.Subject != nil {
		c.profile = c.env.Subject.Stamp(p)
	}
}

// deploySubject also replaces the subject's process after an upgrade.
func (c *Cluster) deploySubject() (err error) {
	if c.env.Subject == nil {
		return nil
	}
	if err := c.stopSubject(); err != nil {
		return err
	}
	c.outside, err = c.env.Subject.Deploy(c.profile, c.env.Plane.Kubeconfig(), c.journal.logger(subjectActor))
	return exit.Environment.Wrap(err)
}

func (c *Cluster) stopSubject() error {
	outside := c.outside
	if c.outside = nil; outside == nil {
		return nil
	}
	return exit.Environment.Wrap(outside.Stop())
}

// catchUp holds the clock for everything that runs in real time.
func (c *Cluster) catchUp(ctx context.Context) (bool, error) {
	c.journal.actAs(record.ActorOutside)
	if news := c.cache.Drain(); news || c.cache.Err() != nil {
		return news, c.cache.Err()
	}
	if c.budgetUnobserved() {
		select {
		case <-ctx.Done():
			return false, context.Cause(ctx)
		case <-c.cache.Arrived():
			return true, nil
		}
	}
	if c.outside == nil {
		return false, nil
	}
	return c.outside.Await(ctx, c.cache)
}

// budgetUnobserved reports that kind's disruption controller has work to do.
func (c *Cluster) budgetUnobserved() bool {
	budgets := c.cache.ObjectsOf(mco.KindOf(&policyv1.PodDisruptionBudget{}))
	return slices.ContainsFunc(budgets, func(object client.Object) bool {
		budget, _ := object.(*policyv1.PodDisruptionBudget)
		return budget.Status.ObservedGeneration < budget.Generation
	})
}

// settle runs the cluster until it rests and no write is still on its way.
func (c *Cluster) settle(ctx context.Context) error {
	for {
		busy, err := c.scheduler.Settle(ctx)
		if err := c.noteBusy(busy, err); err != nil || busy != nil || c.remote == nil {
			return err
		}
		if news, err := c.cache.Relist(ctx, *c.remote); err != nil || !news {
			return err
		}
	}
}

// noteBusy keeps a failure to settle until a checkpoint has recorded it.
func (c *Cluster) noteBusy(busy []string, err error) error {
	if busy != nil || c.seen {
		c.busy, c.seen = busy, false
	}
	return err
}
