package run

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/infra/nodes"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/run/schedule"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/loopback"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

const (
	// outage is how long a power cut lasts.
	outage = time.Minute
	// parallelCloses is how many machines' disks are removed at once.
	parallelCloses = 16
)

// fleet drives the machines, a step at a time.
type fleet struct {
	*core
	runtime      nodes.Runtime
	seed         uint64
	loadBalancer *loadBalancer
	// kubeconfig is what the config servers hand out.
	kubeconfig []byte
	programs   machine.Programs
	// servers are the addresses of the load balancer and the API server, if they have any.
	servers []string

	members []*member
	byName  map[string]*member
	faults  faults
	// lastEvent and lastSignal are in real time, and about machines whose steps run in it.
	lastEvent, lastSignal time.Time
}

// member is the harness's end of one machine's control channel.
type member struct {
	nodes.Machine
	actor *schedule.Actor
	pool  string

	next string
	wait machine.Wait
	// missedEvent says that an event came while the machine was busy.
	missedEvent bool
	// announced says that the point before the next step has been passed.
	announced bool
	// diverted says that an edit has changed what comes next. The machine answers
	// its next call with the new step's name, and runs nothing.
	diverted bool
	reboots  int
	daemon   realDaemon
}

func (f *fleet) add(ctx context.Context, name, pool string, image *release.BootImage, powerOnAfter time.Duration) (err error) {
	if f.byName[name] != nil {
		return fmt.Errorf("machine %s exists", name)
	}
	spec := machine.Spec{
		Name:      name,
		Labels:    map[string]string{mco.NodeRolePrefix + pool: "", mco.CaseLabel: "true"},
		Image:     *image,
		ConfigURL: f.loadBalancer.url + "/config/" + pool,
		Seed:      f.seed,
	}
	m := &member{pool: pool, next: machine.StepBoot, wait: machine.WaitBusy}
	m.Machine, err = f.runtime.Create(ctx, spec, nodes.Wiring{
		HTTP: f.loadBalancer.transport, Connect: f.connect, Servers: f.servers,
		Signal: func() { m.daemon.signalled.Store(true); f.cache.Poke() },
	})
	if err != nil {
		return exit.Environment.Errorf("creating machine %s: %w", name, err)
	}
	m.actor = &schedule.Actor{Name: name, Run: func(ctx context.Context, _ string) error { return f.step(ctx, m) }}
	f.scheduler.Add(m.actor)
	f.scheduler.Wake(m.actor, "", powerOnAfter)
	f.members = append(f.members, m)
	f.byName[name] = m
	return nil
}

// connect admits an in-process node on the credentials that a config server gave it.
func (f *fleet) connect(kubeconfig []byte) (client.Client, error) {
	if !bytes.Equal(kubeconfig, f.kubeconfig) && !sameCredentials(kubeconfig, f.kubeconfig) {
		return nil, errors.New("Unauthorized")
	}
	return f.cache.Client(), nil
}

// sameCredentials is for a server that writes a kubeconfig of its own around the token.
func sameCredentials(kubeconfig, other []byte) bool {
	a, errA := loopback.Config(kubeconfig)
	b, errB := loopback.Config(other)
	return errA == nil && errB == nil && a.Host == b.Host && a.BearerToken == b.BearerToken && bytes.Equal(a.CAData, b.CAData)
}

// announce passes the point before a machine's next step, and reports whether
// the machine is still to run: a step at that point may cut its power or hold it.
func (f *fleet) announce(ctx context.Context, m *member) (bool, error) {
	if !m.announced && !m.diverted && !m.underway() {
		m.announced = true
		if err := f.triggers.reach(ctx, point{name: m.next, node: m.actor.Name}); err != nil || !m.announced {
			return false, err
		}
	}
	if m.actor.Held() {
		f.scheduler.Continue(m.actor, "", 0)
	}
	return !m.actor.Held(), nil
}

func (f *fleet) step(ctx context.Context, m *member) error {
	if proceed, err := f.announce(ctx, m); !proceed {
		return err
	}
	name, step := m.actor.Name, m.next
	if m.diverted {
		step = ""
	}
	if m.wait != machine.WaitBusy {
		m.missedEvent = false
	}
	m.announced, m.diverted, m.wait = false, false, machine.WaitBusy
	f.scheduler.Cancel(m.actor)
	f.recorder.actAs(name)
	request := machine.StepRequest{Now: f.scheduler.Now(), Event: m.daemon.event, Programs: f.programs, Standing: f.standing()}
	if !m.underway() {
		request.Fail = f.takeFault(name, step)
	}
	done, err := m.Step(ctx, request)
	f.follow(m, done)
	if err == nil && done.LastWrite != "" {
		err = f.cache.AwaitWrite(ctx, nodeRef(name), done.LastWrite)
	}
	if err = errors.Join(f.cache.Err(), err); err != nil {
		return f.failed(ctx, m, exit.Environment.Errorf("machine %s, step %s: %w", name, step, err))
	}
	for _, refusal := range done.Refused {
		f.report(fmt.Errorf("machine %s: %s", name, refusal))
	}
	for i, line := range done.Log {
		f.recorder.add(record.Entry{Actor: name, Type: record.Log, Message: line, IsError: slices.Contains(done.Errors, i)})
	}
	if done.Progressed {
		f.scheduler.Changed("the disk of " + name)
	}
	if err := f.scheduleNext(ctx, m, done); err != nil || done.Underway {
		return err
	}
	return f.triggers.reach(ctx, point{name: step, node: name, after: true})
}

// failed ends a run. A standing cluster only loses that boot of the machine.
func (f *fleet) failed(ctx context.Context, m *member, err error) error {
	if !f.standing() || ctx.Err() != nil || f.cache.Err() != nil {
		return err
	}
	f.report(err)
	return f.cutPower(ctx, m)
}

func (f *fleet) takeFault(name, step string) string {
	failure, usedUp := f.faults.take(name, step)
	if usedUp {
		f.scheduler.Changed("the faults of " + name)
	}
	return failure
}

func (f *fleet) scheduleNext(ctx context.Context, m *member, done machine.StepResult) error {
	m.next, m.wait = done.Next, done.Wait
	switch done.Wait {
	case machine.WaitReboot:
		message := "first boot is complete; rebooting"
		if !done.FirstBoot {
			m.reboots++
			message = "rebooting"
		}
		if err := f.powerCycle(ctx, m, message, done.After); err != nil || !f.standing() {
			return err
		}
		return f.markNotReady(ctx, m)
	case machine.WaitBusy:
		f.scheduler.Continue(m.actor, "", f.shortened(done.After))
	case machine.WaitDeadline:
		f.scheduler.Wake(m.actor, "", done.After)
	case machine.WaitRetry:
		f.scheduler.Retry(m.actor, "", done.After)
	case machine.WaitIdle, machine.WaitHalted:
	}
	if m.missedEvent {
		f.wake(m)
	}
	return nil
}

func (f *fleet) powerCycle(ctx context.Context, m *member, why string, downFor time.Duration) error {
	f.recorder.add(record.Entry{Actor: m.actor.Name, Type: record.Reboot, Message: why})
	m.next, m.wait = machine.StepBoot, machine.WaitBusy
	m.announced, m.diverted, m.missedEvent, m.daemon.said = false, false, false, machine.StepResult{}
	f.scheduler.Changed("the boot of " + m.actor.Name)
	f.scheduler.Cancel(m.actor)
	f.scheduler.Wake(m.actor, "", f.shortened(downFor))
	return exit.Environment.Wrap(m.PowerCycle(ctx))
}

func (f *fleet) cutPower(ctx context.Context, m *member) error {
	if err := f.powerCycle(ctx, m, "power cut", outage); err != nil {
		return err
	}
	return f.markNotReady(ctx, m)
}

// markNotReady plays the node lifecycle controller, which notices the silence.
func (f *fleet) markNotReady(ctx context.Context, m *member) error {
	node, joined := f.cache.Lookup(nodeRef(m.actor.Name)).(*corev1.Node)
	if !joined {
		return nil
	}
	silent := node.DeepCopy()
	for i, condition := range silent.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			silent.Status.Conditions[i].Status = corev1.ConditionUnknown
		}
	}
	return f.cache.Client().Status().Patch(ctx, silent, client.MergeFrom(node))
}

func nodeRef(name string) mco.Ref {
	return mco.Ref{Kind: mco.KindOf((*corev1.Node)(nil)), ObjectKey: client.ObjectKey{Name: name}}
}

// matching returns the names of the machines that a pattern selects.
func (f *fleet) matching(pattern string) (names []string) {
	for _, m := range f.members {
		if scenario.Matches(pattern, m.actor.Name) {
			names = append(names, m.actor.Name)
		}
	}
	return names
}

func (f *fleet) each(pattern string, do func(*member) error) error {
	names := f.matching(pattern)
	if len(names) == 0 {
		return fmt.Errorf("there is no machine %s yet", pattern)
	}
	for _, name := range names {
		if err := do(f.byName[name]); err != nil {
			return err
		}
	}
	return nil
}

func (f *fleet) edit(ctx context.Context, pattern string, edit machine.Edit) error {
	return f.each(pattern, func(m *member) error {
		if err := m.Edit(ctx, edit); err != nil {
			return err
		}
		m.diverted = m.diverted || edit.Reboot || edit.RestartDaemon
		if edit.Reboot && m.wait == machine.WaitHalted {
			m.wait = machine.WaitIdle
		}
		f.tell(m)
		return nil
	})
}

func (f *fleet) inspect(ctx context.Context) (machines []record.Machine, err error) {
	for _, m := range f.members {
		snapshot, err := m.Inspect(ctx)
		if err != nil {
			return nil, fmt.Errorf("inspecting %s: %w", m.actor.Name, err)
		}
		machines = append(machines, record.Machine{Name: m.actor.Name, Pool: m.pool, Snapshot: snapshot, Reboots: m.reboots})
	}
	return machines, nil
}

func (f *fleet) close() error {
	var group errgroup.Group
	group.SetLimit(parallelCloses)
	for _, m := range f.members {
		group.Go(m.Close)
	}
	f.members = nil
	return group.Wait()
}
