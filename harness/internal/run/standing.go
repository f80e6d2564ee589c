package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
)

const (
	// speedUp divides the delays that the model makes up, such as the time of a boot, while the cluster stands.
	speedUp = 10
	// maxWorkers keeps a slip of the finger from filling the host.
	maxWorkers = 1000
	// tendEvery is how often the real programs are looked after.
	tendEvery = time.Second
)

func (c *core) standing() bool { return c.report != nil }

func (c *core) shortened(delay time.Duration) time.Duration {
	if c.standing() {
		return delay / speedUp
	}
	return delay
}

// Logs takes the lines of each source: a machine, or the component "operator" or "controller".
type Logs interface {
	Add(source, text string)
	// Restart says that a machine's daemon starts anew.
	Restart(source string)
}

// Standing is a cluster that goes on after its run, in real time. Serve drives it, and any goroutine may call the rest.
type Standing struct {
	logs     Logs
	cluster  *Cluster
	requests chan func(context.Context)
}

// Stand lets the clock go. From now on a fault goes to report, once, and ends nothing but what met it.
func (c *Cluster) Stand(logs Logs, report func(error)) *Standing {
	s := &Standing{logs: logs, cluster: c, requests: make(chan func(context.Context))}
	reported := map[string]bool{}
	c.scheduler.CatchUp, c.report = nil, func(err error) {
		if gist, _, _ := strings.Cut(err.Error(), "\n"); !reported[gist] {
			reported[gist] = true
			report(err)
		}
	}
	c.recorder.mu.Lock()
	defer c.recorder.mu.Unlock()
	for _, entry := range c.recorder.Timeline {
		s.log(entry)
	}
	c.recorder.Timeline, c.recorder.divert = nil, s.log
	return s
}

func (s *Standing) log(entry record.Entry) {
	source := entry.Actor
	switch {
	case entry.Type != record.Log:
		return
	case slices.Contains(mco.SubControllers(), source):
		source = component.ControllerName
	case strings.HasPrefix(entry.Message, machine.DaemonStarts):
		s.logs.Restart(source)
	}
	s.logs.Add(source, entry.Message)
}

// Serve runs the cluster until ctx ends or the API server fails.
func (s *Standing) Serve(ctx context.Context) error {
	c := s.cluster
	var denials <-chan string
	if c.strict != nil {
		denials = c.strict.Denials()
	}
	tend := time.NewTicker(tendEvery)
	defer tend.Stop()
	for _, m := range c.fleet.members {
		if m.underway() {
			c.fleet.wake(m) // so that it learns that the cluster stands
		}
	}
	for {
		s.runDue(ctx)
		c.recorder.actAs(record.ActorOutside)
		watch{c.cache, &c.pacer}.Drain()
		if err := cmp.Or(context.Cause(ctx), c.cache.Err()); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
		case <-c.cache.Arrived():
		case <-time.After(c.scheduler.UntilDue(tendEvery)):
		case request := <-s.requests:
			s.runDue(ctx)
			request(ctx)
		case denial := <-denials:
			c.report(fmt.Errorf("the API server denied a request: %s", denial))
		case <-tend.C:
			s.tendPrograms(ctx)
		}
	}
}

// runDue brings the clock to the present.
func (s *Standing) runDue(ctx context.Context) {
	c := s.cluster
	busy, err := c.scheduler.RunFor(ctx, max(time.Since(c.scheduler.Now()), time.Nanosecond))
	if len(busy) > 0 {
		err = fmt.Errorf("the cluster does not settle:\n%s", strings.Join(busy, "\n"))
	}
	if err != nil && ctx.Err() == nil {
		c.report(err)
	}
}

// tendPrograms takes in the real programs' logs, restarts any that has ended, and reports stalls.
func (s *Standing) tendPrograms(ctx context.Context) {
	c := s.cluster
	for _, process := range c.pacer.processes {
		if _, err := process.Quiesce(ctx, impatient{watch{c.cache, &c.pacer}}); err != nil && ctx.Err() == nil {
			c.report(err)
		}
	}
	if until, failure := c.fleet.restsAt(); time.Now().After(until) && failure() != nil {
		c.report(failure())
	}
}

// impatient always has news, so a process does its chores and waits for nothing.
type impatient struct{ watch }

func (impatient) Drain() bool { return true }

func (impatient) Arrived() <-chan struct{} {
	now := make(chan struct{})
	close(now)
	return now
}

// do runs work on Serve's goroutine, and with its context: a user who hangs up must not cut a machine's power.
func (s *Standing) do(ctx context.Context, work func(context.Context) error) error {
	done := make(chan error, 1)
	select {
	case s.requests <- func(ctx context.Context) { done <- work(ctx) }:
		return <-done
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Exec implements kubelet.Machines.
func (s *Standing) Exec(ctx context.Context, node string, command machine.Command) (output machine.Output, err error) {
	f := &s.cluster.fleet
	err = s.do(ctx, func(ctx context.Context) (err error) {
		m := f.byName[node]
		if m == nil || m.next == machine.StepBoot && m.wait != machine.WaitHalted {
			return fmt.Errorf("node %s is down", node)
		}
		if output, err = m.Exec(ctx, command); err != nil {
			return err
		}
		if output.Code == machine.UnknownCommand {
			f.report(fmt.Errorf("machine %s refused a command: %s", node, command.Args[0]))
		}
		if output.Reboot {
			return f.edit(ctx, node, machine.Edit{Reboot: true})
		}
		f.wake(m)
		return nil
	})
	return output, err
}

// RestartDaemon implements kubelet.Machines.
func (s *Standing) RestartDaemon(ctx context.Context, node string) error {
	return s.do(ctx, func(ctx context.Context) error {
		return s.cluster.fleet.edit(ctx, node, machine.Edit{RestartDaemon: true})
	})
}

// ScaleWorkers implements kubelet.Machines. The newest workers go first, without a drain.
func (s *Standing) ScaleWorkers(ctx context.Context, replicas *int64) (count int64, err error) {
	c := s.cluster
	err = s.do(ctx, func(ctx context.Context) (err error) {
		for i := 0; err == nil; i++ {
			workers := slices.DeleteFunc(slices.Clone(c.fleet.members), func(m *member) bool { return m.pool != mco.Worker })
			count = int64(len(workers))
			switch name := fmt.Sprintf("%s-%d", mco.Worker, i); {
			case replicas == nil || *replicas == count:
				return nil
			case *replicas < 0 || *replicas > maxWorkers:
				err = fmt.Errorf("want 0 to %d", maxWorkers)
			case *replicas < count:
				err = c.fleet.remove(ctx, workers[count-1])
			case c.fleet.byName[name] == nil:
				err = c.addMachine(ctx, name, mco.Worker, 0)
			}
		}
		c.report(fmt.Errorf("scaling to %d workers: %w", *replicas, err))
		return nil
	})
	return count, err
}

func (f *fleet) remove(ctx context.Context, m *member) error {
	f.scheduler.Cancel(m.actor)
	f.members = slices.DeleteFunc(f.members, func(other *member) bool { return other == m })
	delete(f.byName, m.actor.Name)
	return errors.Join(m.Close(), client.IgnoreNotFound(f.cache.Client().Delete(ctx, nodeRef(m.actor.Name).New())))
}
