package run

import (
	"context"
	"errors"
	"slices"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/run/api"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
)

// pacer runs the scheduler, and holds its virtual clock for whatever runs in real time.
type pacer struct {
	*core
	fleet *fleet
	// untilIdle is set once the cluster has settled, while the programs finish what shows no effect yet.
	untilIdle bool
	// foreignWrites counts the objects of other kinds that went to the API server.
	foreignWrites int
	// enforcesBudgets says that the backend has a disruption controller.
	enforcesBudgets bool
	// processes are waited for only once started is set.
	processes []component.Process
	started   bool

	// unsettled is why the cluster last failed to settle.
	unsettled []string
	// unsettledRecorded is set once an expect step has recorded the failure.
	unsettledRecorded bool
}

func (p *pacer) follow(ctx context.Context, remote api.Remote) (stop func(), err error) {
	p.scheduler.CatchUp = p.catchUp
	return p.cache.Follow(ctx, remote.Sources()...)
}

func (p *pacer) track(process component.Process) { p.processes = append(p.processes, process) }

func (p *pacer) stopProcesses() (err error) {
	for _, process := range p.processes {
		err = errors.Join(err, process.Stop())
	}
	p.processes, p.started = nil, false
	return exit.Environment.Wrap(err)
}

// catchUp reports whether anything changed. The scheduler calls it until a whole pass changes nothing.
func (p *pacer) catchUp(ctx context.Context) (bool, error) {
	p.recorder.actAs(record.ActorOutside)
	watch := watch{p.cache, p}
	if changed := watch.Drain(); changed || p.cache.Err() != nil {
		return changed, p.cache.Err()
	}
	if p.enforcesBudgets && p.budgetUnobserved() {
		select {
		case <-ctx.Done():
			return false, context.Cause(ctx)
		case <-p.cache.Arrived():
			return true, nil
		}
	}
	for _, process := range p.processes {
		if !p.started {
			break
		}
		if changed, err := process.Quiesce(ctx, watch); changed || err != nil {
			return changed, err
		}
	}
	return p.fleet.Quiesce(ctx, watch)
}

// watch counts a machine's signal as a change, so that no process's quiet period keeps a daemon waiting.
type watch struct {
	*api.Cache
	pacer *pacer
}

func (w watch) UntilIdle() bool { return w.pacer.untilIdle }

func (w watch) ForeignWrites() int { return w.pacer.foreignWrites }

func (w watch) Drain() bool {
	signalled := w.pacer.fleet.takeSignals()
	return w.Cache.Drain() || signalled
}

// budgetUnobserved reports that kind's disruption controller has work to do.
func (p *pacer) budgetUnobserved() bool {
	budgets := p.cache.ObjectsOf(mco.KindOf(&policyv1.PodDisruptionBudget{}))
	return slices.ContainsFunc(budgets, func(object client.Object) bool {
		budget, _ := object.(*policyv1.PodDisruptionBudget)
		return budget.Status.ObservedGeneration < budget.Generation
	})
}

// settle runs the cluster until it rests, every program is idle, and no write is still on its way.
func (p *pacer) settle(ctx context.Context) error {
	defer func() { p.untilIdle = false }()
	for {
		busy, err := p.scheduler.Settle(ctx)
		p.note(busy)
		if err != nil || busy != nil {
			return err
		}
		if !p.untilIdle && len(p.processes) > 0 {
			p.untilIdle = true
			continue
		}
		if changed, err := p.cache.Relist(ctx); err != nil || !changed {
			return err
		}
	}
}

func (p *pacer) runFor(ctx context.Context, d time.Duration) error {
	busy, err := p.scheduler.RunFor(ctx, d)
	p.note(busy)
	return err
}

func (p *pacer) note(busy []string) {
	if busy != nil || p.unsettledRecorded {
		p.unsettled, p.unsettledRecorded = busy, false
	}
}
