package run

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/fakenode"
	"github.com/mcosim/mcosim/harness/internal/infra/nodes"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/run/schedule"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
)

const (
	// outage is how long a power cut lasts.
	outage = time.Minute
	// parallelCloses is how many machines' disks are removed at once.
	parallelCloses = 16
)

// machine is the harness's end of one node's control channel.
type machine struct {
	nodes.Machine
	actor *schedule.Actor
	pool  string

	next string
	wait fakenode.Wait
	// missedEvent says that an event came while the machine was busy.
	missedEvent bool
	// announced says that the point before the next step has been passed.
	announced bool
	// diverted says that an edit has changed what comes next. The machine answers
	// its next call with the new step's name, and runs nothing.
	diverted bool
	reboots  int
}

func (c *Cluster) addMachine(ctx context.Context, name, pool string, powerOnAfter time.Duration) error {
	image, err := c.bootImage.Load(c.plan.Profile.Name)
	if err != nil {
		return err
	}
	spec := fakenode.Spec{
		Name:      name,
		Labels:    map[string]string{mco.NodeRolePrefix + pool: "", mco.CaseLabel: "true"},
		Image:     *image,
		ConfigURL: c.door.url + "/config/" + pool,
		Seed:      c.plan.Seed,
	}
	created, err := c.env.Nodes.Create(ctx, spec, nodes.Wiring{HTTP: c.door.transport, Connect: c.connectNode})
	if err != nil {
		return exit.Environment.Errorf("creating machine %s: %w", name, err)
	}
	m := &machine{Machine: created, pool: pool, next: fakenode.FirstStep, wait: fakenode.WaitBusy}
	m.actor = &schedule.Actor{Name: name, Run: func(ctx context.Context, _ string) error { return c.stepMachine(ctx, m) }}
	c.scheduler.Add(m.actor)
	c.scheduler.Wake(m.actor, "", powerOnAfter)
	c.machines = append(c.machines, m)
	c.byName[name] = m
	return nil
}

func (c *Cluster) nodeKubeconfig() []byte {
	if c.env.Plane == nil {
		return []byte("apiVersion: v1\nkind: Config\n")
	}
	return c.env.Plane.NodeKubeconfig()
}

// connectNode admits an in-process node on the credentials that a config server gave it.
func (c *Cluster) connectNode(kubeconfig []byte) (client.Client, error) {
	if !bytes.Equal(kubeconfig, c.nodeKubeconfig()) {
		return nil, errors.New("Unauthorized")
	}
	return c.cache.Client(), nil
}

// announce passes the point before a machine's next step, and reports whether
// the machine is still to run: a step at that point may cut its power or hold it.
func (c *Cluster) announce(ctx context.Context, m *machine) (bool, error) {
	if !m.announced && !m.diverted {
		m.announced = true
		if err := c.reach(ctx, point{name: m.next, node: m.actor.Name}); err != nil || !m.announced {
			return false, err
		}
	}
	if m.actor.Held() {
		c.scheduler.Continue(m.actor, "", 0)
	}
	return !m.actor.Held(), nil
}

func (c *Cluster) stepMachine(ctx context.Context, m *machine) error {
	if proceed, err := c.announce(ctx, m); !proceed {
		return err
	}
	name, step := m.actor.Name, m.next
	if m.diverted {
		step = ""
	}
	if m.wait != fakenode.WaitBusy {
		m.missedEvent = false
	}
	m.announced, m.diverted, m.wait = false, false, fakenode.WaitBusy
	c.scheduler.Cancel(m.actor)
	c.journal.actAs(name)
	done, err := m.Step(ctx, fakenode.StepRequest{Now: c.scheduler.Now(), Fail: c.takeFault(m, step)})
	if err == nil && done.LastWrite != "" {
		err = c.cache.AwaitWrite(ctx, nodeRef(name), done.LastWrite)
	}
	if err = errors.Join(c.cache.Err(), err); err != nil {
		return exit.Environment.Errorf("machine %s, step %s: %w", name, step, err)
	}
	for _, line := range done.Log {
		c.journal.add(record.Entry{Actor: name, Type: record.Log, Message: line})
	}
	if done.Progressed {
		c.scheduler.Changed("the disk of " + name)
	}
	if err := c.scheduleNext(ctx, m, done); err != nil {
		return err
	}
	return c.reach(ctx, point{name: step, node: name, after: true})
}

func (c *Cluster) scheduleNext(ctx context.Context, m *machine, done fakenode.StepResult) error {
	m.next, m.wait = done.Next, done.Wait
	switch done.Wait {
	case fakenode.WaitReboot:
		message := "first boot is complete; rebooting"
		if !done.FirstBoot {
			m.reboots++
			message = "rebooting"
		}
		return c.powerCycle(ctx, m, message, done.After)
	case fakenode.WaitBusy:
		c.scheduler.Continue(m.actor, "", done.After)
	case fakenode.WaitDeadline:
		c.scheduler.Wake(m.actor, "", done.After)
	case fakenode.WaitRetry:
		c.scheduler.Retry(m.actor, "", done.After)
	case fakenode.WaitIdle, fakenode.WaitHalted:
	}
	if m.missedEvent {
		c.notifyMachine(m)
	}
	return nil
}

func (c *Cluster) powerCycle(ctx context.Context, m *machine, why string, downFor time.Duration) error {
	c.journal.add(record.Entry{Actor: m.actor.Name, Type: record.Reboot, Message: why})
	m.next, m.wait = fakenode.FirstStep, fakenode.WaitBusy
	m.announced, m.diverted, m.missedEvent = false, false, false
	c.scheduler.Changed("the boot of " + m.actor.Name)
	c.scheduler.Cancel(m.actor)
	c.scheduler.Wake(m.actor, "", downFor)
	return exit.Environment.Wrap(m.PowerCycle(ctx))
}

// cutPower also plays the node lifecycle controller, which notices the silence.
func (c *Cluster) cutPower(ctx context.Context, m *machine) error {
	if err := c.powerCycle(ctx, m, "power cut", outage); err != nil {
		return err
	}
	node, joined := c.cache.Lookup(nodeRef(m.actor.Name)).(*corev1.Node)
	if !joined {
		return nil
	}
	silent := node.DeepCopy()
	for i, condition := range silent.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			silent.Status.Conditions[i].Status = corev1.ConditionUnknown
		}
	}
	return c.cache.Client().Status().Patch(ctx, silent, client.MergeFrom(node))
}

// notifyMachines passes on a change that a machine watches for.
func (c *Cluster) notifyMachines(object client.Object) {
	switch object.(type) {
	case *corev1.Node:
		if m := c.byName[object.GetName()]; m != nil {
			c.notifyMachine(m)
		}
	case *corev1.ConfigMap, *mcfgv1.ControllerConfig:
		if name := object.GetName(); name == mco.DaemonName || name == mco.ControllerConfigName {
			for _, m := range c.machines {
				c.notifyMachine(m)
			}
		}
	}
}

func (c *Cluster) notifyMachine(m *machine) {
	switch m.wait {
	case fakenode.WaitIdle, fakenode.WaitDeadline, fakenode.WaitRetry:
		c.scheduler.Wake(m.actor, "", 0)
	default:
		m.missedEvent = true
	}
}

func nodeRef(name string) mco.Ref {
	return mco.Ref{Kind: mco.KindOf((*corev1.Node)(nil)), ObjectKey: client.ObjectKey{Name: name}}
}

// Locations says, for each machine, where its disk and log are.
func (c *Cluster) Locations() []string {
	var lines []string
	for _, m := range c.machines {
		lines = append(lines, fmt.Sprintf("%s: %s", m.actor.Name, m.Location()))
	}
	return lines
}

func (c *Cluster) closeMachines() error {
	var group errgroup.Group
	group.SetLimit(parallelCloses)
	for _, m := range c.machines {
		group.Go(m.Close)
	}
	c.machines = nil
	return group.Wait()
}
