package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/run/schedule"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
)

// errMishap ends a run whose step could not be carried out. The record says why.
var errMishap = errors.New("a step failed")

// runSteps leaves the cluster at rest, even if the last step has cut its wait short.
func (c *Cluster) runSteps(ctx context.Context, steps []scenario.Step) error {
	cutShort := false
	for _, step := range steps {
		err := c.begin(ctx, step)
		switch {
		case err != nil, step.At != nil, step.Expect != nil:
		case step.Wait != nil:
			cutShort, err = true, c.pacer.runFor(ctx, step.Wait.Duration)
		default:
			cutShort, err = false, c.settle(ctx)
		}
		if err != nil {
			return err
		}
	}
	if cutShort {
		return c.settle(ctx)
	}
	return nil
}

// settle also records the kinds that have appeared since the last step.
func (c *Cluster) settle(ctx context.Context) error {
	if err := c.pacer.settle(ctx); err != nil || c.unservedKinds() == nil {
		return err
	}
	if err := c.followForeign(ctx); err != nil {
		return err
	}
	return c.pacer.settle(ctx)
}

// begin carries a step out, or leaves it to wait for its point.
func (c *Cluster) begin(ctx context.Context, step scenario.Step) error {
	switch {
	case step.At != nil:
		c.triggers.add(step)
		return nil
	case step.Expect != nil:
		state, err := c.state(ctx)
		c.recorder.Checkpoints = append(c.recorder.Checkpoints, state)
		c.pacer.unsettledRecorded = true
		return cmp.Or(err, c.mark(ctx, step))
	case step.Verb() == "":
		return c.mark(ctx, step)
	}
	return c.perform(ctx, step)
}

// mark puts a step in the timeline, after all the requests that ended before it.
func (c *Cluster) mark(ctx context.Context, step scenario.Step) error {
	err := c.flushAudit(ctx)
	message := cmp.Or(step.Verb(), "wait") + " at " + step.Where()
	c.announce(message)
	c.recorder.add(record.Entry{Actor: record.ActorScenario, Type: record.Step, Name: step.Name, Message: message})
	return err
}

func (c *Cluster) perform(ctx context.Context, step scenario.Step) error {
	c.recorder.actAs(record.ActorScenario)
	if err := c.mark(ctx, step); err != nil {
		return err
	}
	c.scheduler.Changed("the step at " + step.Where())
	idle, err := c.idleness(ctx, step)
	if err == nil {
		err = c.act(ctx, step)
	}
	if err == nil {
		c.recorder.Idle = append(c.recorder.Idle, idle...)
		return nil
	}
	if err = c.blameInput(err); exit.CodeOf(err) != exit.BadInput {
		return err
	}
	c.recorder.Mishaps = append(c.recorder.Mishaps, record.Mishap{Where: step.Where(), Wanted: step.Verb() + " to succeed", Got: err.Error()})
	return errMishap
}

func (c *Cluster) act(ctx context.Context, step scenario.Step) error {
	switch {
	case step.Apply != nil:
		return c.apply(ctx, step.Apply)
	case step.ApplyFile != nil:
		return c.fleet.each(step.ApplyFile.Node, func(m *member) error { return c.editor.applyFile(ctx, m, step.ApplyFile.Path) })
	case step.Patch != nil:
		return c.patch(ctx, step.Patch)
	case step.Delete != "":
		return c.delete(ctx, step.Delete)
	case step.Refuse != nil:
		return c.refuse(ctx, step)
	case step.AddMachine != nil:
		return c.addMachine(ctx, step.AddMachine.Name, cmp.Or(step.AddMachine.Pool, mco.Worker), 0)
	case step.BootImage != nil:
		c.bootImage = *step.BootImage
	case step.Upgrade != nil:
		return c.upgrade(ctx, *step.Upgrade)
	case step.Edit != nil:
		edit, err := c.editor.resolveEdit(*step.Edit)
		if err != nil {
			return err
		}
		return c.fleet.edit(ctx, step.Edit.Node, edit)
	case step.Reboot != "":
		return c.fleet.edit(ctx, step.Reboot, machine.Edit{Reboot: true})
	case step.Hold != "":
		return errors.Join(c.eachActor(step.Hold, c.scheduler.Hold), c.fleet.pause(ctx, step.Hold, true))
	case step.Resume != "":
		return errors.Join(c.eachActor(step.Resume, c.scheduler.Resume), c.fleet.pause(ctx, step.Resume, false))
	case step.Restart != "":
		return c.restart(ctx, step.Restart)
	case step.PowerOff != "":
		return c.fleet.each(step.PowerOff, func(m *member) error { return c.fleet.cutPower(ctx, m) })
	case step.Fail != nil:
		arm := c.fleet.faults.add(step)
		return c.fleet.each(step.Fail.Node, func(m *member) error { arm(m.actor.Name); return nil })
	case step.Snapshot != "":
		c.editor.snapshots[step.Snapshot] = c.cache.Objects()
	case step.Restore != "":
		if err := c.editor.restore(ctx, step.Restore); err != nil {
			return err
		}
		return c.controllers.restart("*")
	}
	return nil
}

func (c *Cluster) patch(ctx context.Context, patch *scenario.Patch) error {
	_, object, err := c.editor.patched(*patch)
	switch {
	case err != nil:
		return err
	case c.cache.Lookup(mco.RefOf(object)) == nil:
		return c.editOther(ctx, object, patch)
	}
	return c.cache.Replace(ctx, object)
}

func (c *Cluster) delete(ctx context.Context, name scenario.Reference) error {
	object, err := c.editor.lookup(name)
	switch {
	case err != nil:
		return err
	case c.cache.Lookup(mco.RefOf(object)) == nil:
		return c.editOther(ctx, object, nil)
	}
	return c.cache.Client().Delete(ctx, mco.Copy(object))
}

// eachActor acts on the controllers and machines that a pattern selects.
func (c *Cluster) eachActor(pattern string, do func(*schedule.Actor)) error {
	var names []string
	var actors []*schedule.Actor
	for _, k := range c.controllers.all {
		names = append(names, k.actor.Name)
		if scenario.Matches(pattern, k.actor.Name) {
			actors = append(actors, k.actor)
		}
	}
	for _, name := range c.fleet.matching(pattern) {
		actors = append(actors, c.fleet.byName[name].actor)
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
	if len(c.fleet.matching(pattern)) > 0 {
		if err := c.fleet.edit(ctx, pattern, machine.Edit{RestartDaemon: true}); err != nil {
			return err
		}
	}
	return c.controllers.restart(pattern)
}
