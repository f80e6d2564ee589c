package run

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/run/schedule"
	"github.com/mcosim/mcosim/internal/mco"
)

// journal writes the record. Config servers and a real controller log from
// goroutines of their own.
type journal struct {
	record.Record
	clock *schedule.Scheduler

	mu sync.Mutex
	// actor is who is running, and so whose changes and log lines come next.
	actor string
}

func (j *journal) actAs(actor string) { j.actor = actor }

func (j *journal) add(entry record.Entry) {
	j.mu.Lock()
	defer j.mu.Unlock()
	entry.At = j.clock.Elapsed()
	j.Timeline = append(j.Timeline, entry)
}

func (j *journal) logger(actor string) func(format string, args ...any) {
	return func(format string, args ...any) {
		j.add(record.Entry{Actor: actor, Type: record.Log, Message: fmt.Sprintf(format, args...)})
	}
}

func (j *journal) logf(format string, args ...any) { j.logger(j.actor)(format, args...) }

// snapshot returns the record so far; later entries do not show in it.
func (j *journal) snapshot() *record.Record {
	j.mu.Lock()
	defer j.mu.Unlock()
	rec := j.Record
	rec.Timeline = slices.Clip(rec.Timeline)
	return &rec
}

// changed is the watch: every change of an API object passes through here.
func (c *Cluster) changed(before, after client.Object) {
	object := after
	if object == nil {
		object = before
	}
	name := mco.RefOf(object).String()
	c.journal.add(record.Entry{
		Actor: c.journal.actor, Type: record.Change, Message: name + " " + describe(before, after),
		Before: before, After: after,
	})
	c.scheduler.Changed(name)
	for _, controller := range c.controllers {
		c.notifyController(context.Background(), controller, before, after)
	}
	c.notifyMachines(object)
}

// describe says what a change did, in the terms that people watch for.
func describe(before, after client.Object) string {
	switch {
	case before == nil:
		return "created"
	case after == nil:
		return "deleted"
	}
	old := highlights(before)
	news := slices.DeleteFunc(highlights(after), func(fact string) bool { return slices.Contains(old, fact) })
	if len(news) == 0 {
		return "updated"
	}
	return strings.Join(news, " ")
}

func highlights(object client.Object) (facts []string) {
	note := func(name, value string) {
		if value != "" {
			facts = append(facts, name+"="+value)
		}
	}
	switch object := object.(type) {
	case *corev1.Node:
		for _, key := range []string{mco.State, mco.CurrentConfig, mco.DesiredConfig} {
			note(strings.TrimPrefix(key, mco.Prefix), object.Annotations[key])
		}
		note("cordoned", fmt.Sprint(object.Spec.Unschedulable))
	case *mcfgv1.MachineConfigPool:
		note("target", object.Spec.Configuration.Name)
		for _, condition := range object.Status.Conditions {
			note(string(condition.Type), string(condition.Status))
		}
	case *configv1.ClusterOperator:
		for _, condition := range object.Status.Conditions {
			note(string(condition.Type), string(condition.Status))
		}
	}
	return facts
}

// apiState is the state without the machines.
func (c *Cluster) apiState() record.State {
	return record.State{Entries: len(c.journal.snapshot().Timeline), Objects: c.cache.Objects(), Busy: c.busy}
}

func (c *Cluster) state(ctx context.Context) (record.State, error) {
	state := c.apiState()
	for _, m := range c.machines {
		snapshot, err := m.Inspect(ctx)
		if err != nil {
			return state, fmt.Errorf("inspecting %s: %w", m.actor.Name, err)
		}
		state.Machines = append(state.Machines, record.Machine{Name: m.actor.Name, Pool: m.pool, Snapshot: snapshot, Reboots: m.reboots})
	}
	return state, nil
}
