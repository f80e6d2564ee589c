// Package run plays one install and its day-2 steps, and records what happens.
// It wires the components to the scheduler and passes no judgement.
package run

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/component/model"
	"github.com/mcosim/mcosim/harness/internal/infra/nodes"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/run/api"
	"github.com/mcosim/mcosim/harness/internal/run/schedule"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
)

// DefaultTimeout is the wall-clock time after which a case counts as hung.
const DefaultTimeout = 10 * time.Minute

// Environment is what a run is played on.
type Environment struct {
	Components component.Set
	// APIServer is empty of objects. If it is nil, the API is in memory.
	APIServer APIServer
	// ServeKind makes APIServer serve one more custom kind. Without it, foreign objects reach only the bootstrap host.
	ServeKind func(context.Context, *rest.Config, *mco.Kind) error
	Nodes     nodes.Runtime
	// Shared says that more than the components write to the API server: kind's controllers, or a user.
	Shared bool
	// EnforcesBudgets says that a controller gives each PodDisruptionBudget its status.
	EnforcesBudgets bool
	// Timeout is the wall-clock time after which a run counts as hung.
	Timeout time.Duration
	// Announce, if set, is told of each stage as it begins: bootstrap, the install, and each step.
	Announce func(stage string)
}

// APIServer is what a run needs of a control plane.
type APIServer interface {
	Config() *rest.Config
	Kubeconfig() []byte
	NodeKubeconfig() []byte
}

// InMemory returns the model, with no server and no files.
func InMemory() Environment {
	return Environment{Components: model.Set(), Nodes: nodes.InMemory(), Timeout: DefaultTimeout}
}

// core is what all parts of a run share.
type core struct {
	scheduler *schedule.Scheduler
	cache     *api.Cache
	recorder  *recorder
	triggers  triggers
	// report is set while the cluster stands, and takes the faults that would end a run.
	report func(error)
}

// Cluster is a run in progress.
type Cluster struct {
	*core
	controllers controllers
	fleet       fleet
	editor      editor
	pacer       pacer
	foreign     foreignKinds
	refusals    []*refusal

	plan Plan
	env  Environment
	// strict is the API server, or nil if that cannot be strict.
	strict    StrictServer
	rand      *rand.Rand
	bootImage scenario.BootImage
	// server is the config server in the cluster.
	server     http.Handler
	kubeconfig []byte
	cleanups   []func() error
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
	scheduler := schedule.New(shuffle)
	shared := &core{scheduler: scheduler, recorder: &recorder{clock: scheduler}}
	c := &Cluster{
		core:        shared,
		controllers: controllers{core: shared},
		fleet:       fleet{core: shared, runtime: env.Nodes, seed: plan.Seed, byName: map[string]*member{}},
		editor:      editor{core: shared, snapshots: map[string]mco.Objects{}},
		pacer:       pacer{core: shared, enforcesBudgets: env.EnforcesBudgets},
		foreign:     foreignKinds{followed: map[string]api.Source{}},
		plan:        plan,
		env:         env,
		rand:        rand.New(rand.NewPCG(plan.Seed, modelStream)),
		bootImage:   plan.BootImage,
	}
	if env.Components.Describe().Real != nil {
		c.recorder.began = time.Now()
	}
	c.strict, _ = env.APIServer.(StrictServer)
	c.triggers.perform, c.pacer.fleet = c.perform, &c.fleet
	return c
}

// Play installs the cluster and runs the steps. An error is the environment's
// or the plan's; whatever befalls the cluster is in the record.
func (c *Cluster) Play(ctx context.Context) (*record.Record, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.env.Timeout, errHung)
	defer cancel()
	ctx, stop := c.untilDenied(ctx)
	defer stop()
	defer c.audit()()
	if err := c.serveSchemas(ctx, c.plan.Assets.Cluster); err != nil {
		return nil, err
	}
	if err := c.connect(ctx); err != nil {
		return nil, err
	}
	err := c.install(ctx)
	if err == nil && c.recorder.Bootstrap.Error == "" {
		c.recorder.Installed = c.apiState()
		err = c.runSteps(ctx, c.plan.Steps)
	}
	if err == nil {
		err = c.triggers.unlogged(c.env.Components.Describe().PointLines)
	}
	if err == nil {
		c.recorder.Mishaps = slices.Concat(c.recorder.Mishaps, c.triggers.unreached(), c.fleet.faults.unused(), c.unusedRefusals(), c.unservedKinds())
	}
	if err == nil || errors.Is(err, errMishap) {
		c.recorder.Final, err = c.state(ctx)
		c.recorder.Final.Busy = slices.Concat(c.recorder.Final.Busy, c.controllers.stillHeld())
	}
	if err != nil {
		return nil, c.explain(ctx, err)
	}
	rec := c.recorder.snapshot()
	if len(rec.Requests) > 0 {
		creditWriters(rec, c.recorder.began)
	}
	rec.Idle = slices.Concat(c.plan.Idle, rec.Idle)
	rec.OnBuild = c.env.Components.Describe().Real != nil
	rec.FromScenario = c.plan.FromScenario
	if c.env.Components.IsReal(component.ControllerName) {
		rec.InPassing = rec.RenderedInPassing()
	}
	return rec, nil
}

func (c *Cluster) announce(stage string) {
	if c.env.Announce != nil {
		c.env.Announce(stage)
	}
}

var errHung = errors.New("hung")

// explain prefers the reason that ctx ended to the error that this caused.
func (c *Cluster) explain(ctx context.Context, err error) error {
	cause := context.Cause(ctx)
	switch {
	case errors.Is(cause, errHung):
		pending := c.scheduler.Pending()
		return exit.Environment.Errorf("no end after %s of real time, with %s running (%w); waiting: %s",
			c.env.Timeout, c.recorder.actor, err, strings.Join(pending[:min(len(pending), 5)], ", "))
	case cause != nil:
		return cause
	}
	return err
}

// connect sets up the API and the config servers' address.
func (c *Cluster) connect(ctx context.Context) (err error) {
	server := c.env.APIServer
	if server == nil {
		c.cache = api.NewCache(api.NewMemory(rand.New(rand.NewPCG(c.plan.Seed, uidStream))), c.scheduler, c.changed)
		c.fleet.loadBalancer, c.fleet.kubeconfig = inProcessLoadBalancer(), []byte("apiVersion: v1\nkind: Config\n")
		return nil
	}
	c.kubeconfig, c.fleet.kubeconfig = server.Kubeconfig(), server.NodeKubeconfig()
	remote, err := api.Dial(server.Config())
	if err != nil {
		return fmt.Errorf("connecting to the API server: %w", err)
	}
	remote.Schemas = c.env.Components.CRDs != nil
	c.cleanups = append(c.cleanups, remote.Close)
	c.foreign.remote = &remote
	c.cache = api.NewCache(remote, c.scheduler, c.changed)
	if c.env.Components.Describe().Real != nil {
		c.cache.Others = api.NewCache(remote, c.scheduler, func(before, after client.Object) { c.recorder.change(before, after) })
	}
	if c.fleet.loadBalancer, err = listeningLoadBalancer(); err != nil {
		return err
	}
	c.cleanups = append(c.cleanups, c.fleet.loadBalancer.close)
	for _, server := range []string{c.fleet.loadBalancer.url, server.Config().Host} {
		if address, err := url.Parse(server); err == nil {
			c.fleet.servers = append(c.fleet.servers, address.Host)
		}
	}
	if !c.env.Shared && !c.env.Nodes.Remote() && c.env.Components.Describe().Needs.Kinds == nil {
		return nil
	}
	stop, err := c.pacer.follow(ctx, remote)
	if err != nil {
		return fmt.Errorf("watching the API server: %w", err)
	}
	c.cleanups = append(c.cleanups, func() error { stop(); return nil })
	return c.followForeign(ctx)
}

// changed is the watch: every change of an API object passes through here.
func (c *Cluster) changed(before, after client.Object) {
	if subject := c.recorder.change(before, after); !onlyExtensionChanged(before, after) {
		c.scheduler.Changed(subject)
	}
	c.controllers.notify(before, after)
	c.fleet.notify(before, after)
}

// onlyExtensionChanged recognises the writes of a real operator that waits for a pool. It sets and
// clears the extension of its status each second, so a slow update would seem never to settle.
func onlyExtensionChanged(before, after client.Object) bool {
	was, existed := before.(*configv1.ClusterOperator)
	is, exists := after.(*configv1.ClusterOperator)
	if !existed || !exists {
		return false
	}
	status := was.Status
	status.Extension = is.Status.Extension
	return mco.Equal(status, is.Status)
}

// apiState is the present state without the machines.
func (c *core) apiState() record.State {
	rec := c.recorder.snapshot()
	return record.State{Entries: len(rec.Timeline), Requests: len(rec.Requests), Objects: append(c.cache.Objects(), c.others()...)}
}

func (c *Cluster) state(ctx context.Context) (state record.State, err error) {
	if err := c.flushAudit(ctx); err != nil {
		return state, err
	}
	state = c.apiState()
	state.Busy, state.Controllers = c.pacer.unsettled, c.controllers.inspect()
	state.Machines, err = c.fleet.inspect(ctx)
	return state, err
}

// Locations says, for each machine, where its disk and log are.
func (c *Cluster) Locations() (lines []string) {
	for _, m := range c.fleet.members {
		lines = append(lines, m.actor.Name+": "+m.Location())
	}
	return lines
}

// Close ends the machines and all else that the run started. The control plane
// keeps the run's objects.
func (c *Cluster) Close() error {
	err := errors.Join(c.pacer.stopProcesses(), c.fleet.close())
	for _, cleanup := range slices.Backward(c.cleanups) {
		err = errors.Join(err, cleanup())
	}
	c.cleanups = nil
	return err
}
