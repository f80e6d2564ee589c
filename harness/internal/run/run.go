// Package run plays one install and its day-2 steps, and records what happens.
// It wires the model's parts to the scheduler and passes no judgement.
package run

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/mcosim/mcosim/harness/internal/infra/controlplane"
	"github.com/mcosim/mcosim/harness/internal/infra/nodes"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/run/api"
	"github.com/mcosim/mcosim/harness/internal/run/schedule"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/release"
)

// DefaultTimeout is the wall-clock time after which a case counts as hung.
const DefaultTimeout = 10 * time.Minute

// Environment is what a run is played on. The zero value is all in memory.
type Environment struct {
	// Plane is an empty control plane, or nil for the in-memory API.
	Plane controlplane.Plane
	// Nodes is nil for process nodes on memory disks.
	Nodes nodes.Runtime
	// Subject is nil for the model's own bootstrap renderer and controllers.
	Subject Subject
	// Shared says that more than the model writes to Plane: kind's controllers, or a user.
	Shared bool
	// Timeout is the wall-clock time after which a run counts as hung. 0 is none.
	Timeout time.Duration
}

// Cluster is a run in progress.
type Cluster struct {
	plan Plan
	env  Environment

	profile   *release.Profile
	bootImage scenario.BootImage

	scheduler *schedule.Scheduler
	rand      *rand.Rand
	cache     *api.Cache
	remote    *api.Remote // set if the cache follows watches
	outside   Outside
	door      *door
	journal   journal

	controllers []*controller
	machines    []*machine
	byName      map[string]*machine
	triggers    []*trigger
	faults      []*fault
	snapshots   map[string]mco.Objects
	// busy is why the cluster last failed to settle; seen, that a checkpoint has it.
	busy []string
	seen bool

	cleanups []func() error
}

// Each use of randomness has a stream of its own, so that one does not shift another.
const (
	orderStream = iota
	uidStream
	modelStream
)

// Run plays a plan from start to end.
func Run(ctx context.Context, plan Plan, env Environment) (*record.Record, error) {
	c := New(plan, env)
	rec, err := c.Play(ctx)
	return rec, errors.Join(err, c.Close())
}

// New prepares a run. Close it when done.
func New(plan Plan, env Environment) *Cluster {
	var shuffle *rand.Rand
	if plan.Seed != 0 {
		shuffle = rand.New(rand.NewPCG(plan.Seed, orderStream))
	}
	if env.Nodes == nil {
		env.Nodes = nodes.InMemory()
	}
	c := &Cluster{
		plan:      plan,
		env:       env,
		bootImage: plan.BootImage,
		scheduler: schedule.New(shuffle),
		rand:      rand.New(rand.NewPCG(plan.Seed, modelStream)),
		byName:    map[string]*machine{},
		snapshots: map[string]mco.Objects{},
	}
	c.journal.clock = c.scheduler
	c.adopt(plan.Profile)
	return c
}

// Play installs the cluster and runs the steps. An error is the environment's
// or the plan's; whatever befalls the cluster is in the record.
func (c *Cluster) Play(ctx context.Context) (*record.Record, error) {
	if err := c.connect(ctx); err != nil {
		return nil, err
	}
	if c.env.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, c.env.Timeout, errHung)
		defer cancel()
	}
	err := c.install(ctx)
	if err == nil && c.journal.Bootstrap.Error == "" {
		err = c.runSteps(ctx, c.plan.Steps)
	}
	if err == nil {
		c.noteUnreachedPoints()
		c.noteUnusedFaults()
	}
	if err == nil || errors.Is(err, errMishap) {
		c.journal.Final, err = c.state(ctx)
	}
	if err != nil {
		return nil, c.explain(ctx, err)
	}
	return c.journal.snapshot(), nil
}

var errHung = errors.New("hung")

// explain prefers the reason that ctx ended to the error that this caused.
func (c *Cluster) explain(ctx context.Context, err error) error {
	cause := context.Cause(ctx)
	switch {
	case errors.Is(cause, errHung):
		pending := c.scheduler.Pending()
		return exit.Environment.Errorf("no end after %s of real time, with %s running (%w); waiting: %s",
			c.env.Timeout, c.journal.actor, err, strings.Join(pending[:min(len(pending), 5)], ", "))
	case cause != nil:
		return cause
	}
	return err
}

// connect sets up the API and the config servers' address.
func (c *Cluster) connect(ctx context.Context) (err error) {
	if c.env.Plane == nil {
		c.cache = api.NewCache(api.NewMemory(rand.New(rand.NewPCG(c.plan.Seed, uidStream))), c.scheduler, c.changed)
		c.door = inProcessDoor()
		return nil
	}
	remote, err := api.Dial(c.env.Plane.Config())
	if err != nil {
		return fmt.Errorf("connecting to the API server: %w", err)
	}
	c.onClose(remote.Close)
	c.cache = api.NewCache(remote, c.scheduler, c.changed)
	if c.door, err = listeningDoor(); err != nil {
		return err
	}
	c.onClose(c.door.close)
	if !c.env.Shared && !c.env.Nodes.Remote() && c.env.Subject == nil {
		return nil
	}
	stop, err := c.cache.Follow(ctx, remote)
	if err != nil {
		return fmt.Errorf("watching the API server: %w", err)
	}
	c.onClose(func() error { stop(); return nil })
	c.remote = &remote
	c.scheduler.CatchUp = c.catchUp
	return nil
}

// Serve keeps the cluster running, so that it acts on what a user applies by
// hand, until ctx ends.
func (c *Cluster) Serve(ctx context.Context) error {
	for {
		if _, err := c.scheduler.Settle(ctx); err != nil && ctx.Err() == nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-c.cache.Arrived():
		}
	}
}

func (c *Cluster) onClose(cleanup func() error) { c.cleanups = append(c.cleanups, cleanup) }

// Close ends the machines and all else that the run started. The control plane
// keeps the run's objects.
func (c *Cluster) Close() error {
	err := errors.Join(c.stopSubject(), c.closeMachines())
	for _, cleanup := range slices.Backward(c.cleanups) {
		err = errors.Join(err, cleanup())
	}
	c.cleanups = nil
	return err
}
