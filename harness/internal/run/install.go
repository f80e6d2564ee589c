package run

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/component/model"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/bootstrap"
	"github.com/mcosim/mcosim/sim/installer"
)

const (
	// bootstrapPhase is how long the masters have to come up before the operator does.
	bootstrapPhase = 10 * time.Minute
	// workerDelay is how long after the operator the machine API brings workers.
	workerDelay = 2 * time.Minute
)

// install tells the story of day 0.
func (c *Cluster) install(ctx context.Context) error {
	c.announce("bootstrap")
	if err := c.bootstrap(ctx); err != nil || c.recorder.Bootstrap.Error != "" {
		return err
	}
	c.announce("install")
	workersAt := bootstrapPhase + workerDelay
	if c.plan.EarlyWorkers {
		workersAt = 0
	}
	if err := c.deploy(ctx, c.plan.Profile); err != nil {
		return err
	}
	if err := c.addMachines(ctx, mco.Master, c.plan.Masters, 0); err != nil {
		return err
	}
	if err := c.addMachines(ctx, mco.Worker, c.plan.Workers, workersAt); err != nil {
		return err
	}
	c.recorder.actAs(record.ActorInstaller)
	for _, object := range c.plan.Assets.Cluster {
		if err := c.create(ctx, object); err != nil {
			return c.blameInput(fmt.Errorf("creating %s: %w", mco.RefOf(object), err))
		}
	}
	for _, step := range c.plan.InstallSteps {
		if err := c.begin(ctx, step); err != nil {
			return err
		}
	}
	if err := c.pacer.runFor(ctx, bootstrapPhase); err != nil {
		return err
	}
	c.startComponents()
	return c.settle(ctx)
}

// upgrade plays the cluster-version operator.
func (c *Cluster) upgrade(ctx context.Context, to scenario.Upgrade) error {
	if !c.pacer.started {
		return errors.New("the operator has not started yet, so there is nothing to upgrade")
	}
	profile, err := release.Load(to.Release, scenario.Raw(to.Values))
	if err != nil {
		return err
	}
	payload, err := installer.Payload(profile, c.cache.Objects())
	if err != nil {
		return err
	}
	if err := c.deploy(ctx, profile); err != nil {
		return err
	}
	for _, object := range payload {
		if err := c.cache.Put(ctx, object); err != nil {
			return err
		}
	}
	c.startComponents()
	return nil
}

// deploy replaces the components in the cluster with those of a release, stopped.
func (c *Cluster) deploy(ctx context.Context, p *release.Profile) error {
	c.controllers.clear()
	if err := c.pacer.stopProcesses(); err != nil {
		return err
	}
	set := c.env.Components
	cluster := &component.Cluster{
		Env:     mco.Env{Client: c.cache.Client(), Clock: c.scheduler, Rand: c.rand, Logf: c.recorder.logf},
		Profile: set.InCluster(p), Extras: c.plan.Extras, Workloads: set.Describe().Needs.Workloads,
		Kubeconfig: c.kubeconfig, NodeKubeconfig: c.fleet.kubeconfig, Logger: c.recorder.logger, ErrorLogger: c.recorder.errorLogger,

		Schedule: c.controllers.add, Track: c.pacer.track,
		RegistrySigner: c.plan.RegistrySigner,
		Serve:          func(server http.Handler) { c.server = server },
	}
	c.fleet.programs.FirstBoot = set.Daemon.Program(cluster)
	// Controllers that are due at the same moment run in this order.
	for _, deploy := range []func(context.Context, *component.Cluster) error{
		c.deployVersionOperator, model.DeployNetworkOperator, set.Operator.Deploy, model.DeployConfigOperator,
		set.Controller.Deploy, set.Server.Deploy, set.Daemon.Deploy,
	} {
		if err := deploy(ctx, cluster); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) startComponents() {
	c.fleet.loadBalancer.leadTo(c.server)
	c.scheduler.Changed("the config server")
	c.controllers.start(c.controllers.all...)
	c.pacer.started = true
}

// blameInput calls err bad input, unless the API server has failed.
func (c *Cluster) blameInput(err error) error {
	if broken := c.cache.Err(); broken != nil {
		return broken
	}
	return exit.BadInput.Wrap(err)
}

func (c *Cluster) addMachines(ctx context.Context, pool string, count int, after time.Duration) error {
	for _, name := range scenario.MachineNames(pool, count) {
		if err := c.addMachine(ctx, name, pool, after); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) addMachine(ctx context.Context, name, pool string, after time.Duration) error {
	image, err := c.bootImage.Load(c.plan.Profile.Name)
	if err != nil {
		return err
	}
	return c.fleet.add(ctx, name, pool, image, after)
}

// bootstrap records a refusal rather than return it: that is something a scenario can expect.
func (c *Cluster) bootstrap(ctx context.Context) error {
	files, err := installer.Files(c.plan.Assets.Bootstrap)
	if err != nil {
		return exit.BadInput.Wrap(err)
	}
	host := &component.BootstrapHost{
		Profile: c.plan.Profile, Extras: c.plan.Extras, Rand: c.rand, NodeKubeconfig: c.fleet.kubeconfig, Logger: c.recorder.logger, ErrorLogger: c.recorder.errorLogger, Files: files,
		Cluster: slices.Clone(c.plan.Assets.Cluster), RegistrySigner: c.plan.RegistrySigner,
		Defer: func(stop func() error) { c.cleanups = append(c.cleanups, stop) },
	}
	if stops := bootstrap.Admit(c.plan.Profile, files); len(stops) > 0 {
		err = component.Refuse(stops[0])
	} else {
		err = c.env.Components.Bootstrap(ctx, host)
	}
	refusal, refused := errors.AsType[component.Refusal](err)
	if err != nil && !refused {
		return err
	}

	out, log := host.Rendered, c.recorder.logger(record.ActorBootstrap)
	for _, line := range slices.Concat(c.plan.Assets.Log, out.Log) {
		log("%s", line)
	}
	c.recorder.Bootstrap = record.Bootstrap{Inputs: out.Inputs, Files: out.Files, Sources: out.Sources, Rendered: renderedByPool(out)}
	if refused {
		c.recorder.errorLogger(record.ActorBootstrap)("%v", refusal)
		c.recorder.Bootstrap.Error = refusal.Error()
	}
	c.plan.Assets.Cluster = host.Cluster
	c.fleet.loadBalancer.leadTo(host.Server)
	return nil
}

func renderedByPool(out bootstrap.Output) map[string]*mcfgv1.MachineConfig {
	byPool := map[string]*mcfgv1.MachineConfig{}
	for _, pool := range out.Pools {
		for _, config := range out.Rendered {
			if config.Name == pool.Spec.Configuration.Name {
				byPool[pool.Name] = config
			}
		}
	}
	return byPool
}
