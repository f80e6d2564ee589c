package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/fakenode"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/run/schedule"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/installer"
	"github.com/mcosim/mcosim/sim/release"
)

// errMishap ends a run whose step could not be carried out. The record says why.
var errMishap = errors.New("a step failed")

func (c *Cluster) runSteps(ctx context.Context, steps []scenario.Step) error {
	for _, step := range steps {
		err := c.begin(ctx, step)
		switch {
		case err != nil, step.At != nil, step.Expect != nil:
		case step.Wait != nil:
			err = c.noteBusy(c.scheduler.RunFor(ctx, step.Wait.Duration))
		default:
			err = c.settle(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// begin carries a step out, or leaves it to wait for its point.
func (c *Cluster) begin(ctx context.Context, step scenario.Step) error {
	switch {
	case step.At != nil:
		c.triggers = append(c.triggers, &trigger{step: step})
		return nil
	case step.Expect != nil:
		state, err := c.state(ctx)
		c.journal.Checkpoints = append(c.journal.Checkpoints, state)
		c.seen = true
		return err
	case step.Verb() == "":
		return nil
	}
	return c.perform(ctx, step)
}

func (c *Cluster) perform(ctx context.Context, step scenario.Step) error {
	c.journal.actAs(record.ActorScenario)
	c.journal.add(record.Entry{Actor: record.ActorScenario, Type: record.Step, Message: step.Verb() + " at " + step.Where()})
	c.scheduler.Changed("the step at " + step.Where())
	err := c.act(ctx, step)
	if err == nil {
		return nil
	}
	if err = c.blameInput(err); exit.CodeOf(err) != exit.BadInput {
		return err
	}
	c.journal.Mishaps = append(c.journal.Mishaps, record.Mishap{Where: step.Where(), Wanted: step.Verb() + " to succeed", Got: err.Error()})
	return errMishap
}

func (c *Cluster) act(ctx context.Context, step scenario.Step) error {
	switch {
	case step.Apply != nil:
		return c.apply(ctx, step.Apply)
	case step.ApplyFile != nil:
		return c.eachMachine(step.ApplyFile.Node, func(m *machine) error { return c.applyFile(ctx, m, step.ApplyFile.Path) })
	case step.Patch != nil:
		return c.patch(ctx, *step.Patch)
	case step.Delete != "":
		return c.delete(ctx, step.Delete)
	case step.AddMachine != nil:
		if c.byName[step.AddMachine.Name] != nil {
			return fmt.Errorf("machine %s exists", step.AddMachine.Name)
		}
		return c.addMachine(ctx, step.AddMachine.Name, cmp.Or(step.AddMachine.Pool, mco.Worker), 0)
	case step.BootImage != nil:
		c.bootImage = *step.BootImage
	case step.Upgrade != nil:
		return c.upgrade(ctx, *step.Upgrade)
	case step.Edit != nil:
		edit, err := c.resolveEdit(*step.Edit)
		if err != nil {
			return err
		}
		return c.edit(ctx, step.Edit.Node, edit)
	case step.Reboot != "":
		return c.edit(ctx, step.Reboot, fakenode.Edit{Reboot: true})
	case step.Hold != "":
		return c.eachActor(step.Hold, c.scheduler.Hold)
	case step.Resume != "":
		return c.eachActor(step.Resume, c.scheduler.Resume)
	case step.Restart != "":
		return c.restart(ctx, step.Restart)
	case step.PowerOff != "":
		return c.eachMachine(step.PowerOff, func(m *machine) error { return c.cutPower(ctx, m) })
	case step.Fail != nil:
		return c.addFault(step)
	case step.Snapshot != "":
		c.snapshots[step.Snapshot] = c.cache.Objects()
	case step.Restore != "":
		return c.restore(ctx, step.Restore)
	}
	return nil
}

func (c *Cluster) machinesMatching(pattern string) []*machine {
	return slices.DeleteFunc(slices.Clone(c.machines), func(m *machine) bool { return !scenario.Matches(pattern, m.actor.Name) })
}

func (c *Cluster) eachMachine(pattern string, do func(*machine) error) error {
	machines := c.machinesMatching(pattern)
	if len(machines) == 0 {
		return fmt.Errorf("there is no machine %s yet", pattern)
	}
	for _, m := range machines {
		if err := do(m); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) eachActor(pattern string, do func(*schedule.Actor)) error {
	var names []string
	var actors []*schedule.Actor
	for _, k := range c.controllers {
		names = append(names, k.actor.Name)
		if scenario.Matches(pattern, k.actor.Name) {
			actors = append(actors, k.actor)
		}
	}
	for _, m := range c.machinesMatching(pattern) {
		actors = append(actors, m.actor)
	}
	if len(actors) == 0 {
		return fmt.Errorf("there is no machine or controller %s; the controllers are %s", pattern, strings.Join(names, ", "))
	}
	for _, actor := range actors {
		do(actor)
	}
	return nil
}

func (c *Cluster) restart(ctx context.Context, pattern string) error {
	if err := c.eachActor(pattern, func(*schedule.Actor) {}); err != nil {
		return err
	}
	if len(c.machinesMatching(pattern)) > 0 {
		if err := c.edit(ctx, pattern, fakenode.Edit{RestartDaemon: true}); err != nil {
			return err
		}
	}
	return c.restartControllers(ctx, func(name string) bool { return scenario.Matches(pattern, name) })
}

// upgrade plays the cluster-version operator.
func (c *Cluster) upgrade(ctx context.Context, to scenario.Upgrade) error {
	profile, err := release.Load(to.Release, scenario.Raw(to.Values))
	if err != nil {
		return err
	}
	payload, err := installer.Payload(profile, c.cache.Objects())
	if err != nil {
		return err
	}
	c.adopt(profile)
	if err := c.buildControllers(); err != nil {
		return err
	}
	for _, object := range payload {
		if err := c.cache.Put(ctx, object); err != nil {
			return err
		}
	}
	c.serveFromCluster()
	for _, k := range c.controllers {
		c.startController(ctx, k)
	}
	return c.deploySubject()
}
