package run

import (
	"context"
	"fmt"
	"slices"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/bootstrap"
	"github.com/mcosim/mcosim/sim/installer"
	"github.com/mcosim/mcosim/sim/server"
)

const (
	// bootstrapPhase is how long the masters have to come up before the operator does.
	bootstrapPhase = 10 * time.Minute
	// workerDelay is how long after the operator the machine API brings workers.
	workerDelay = 2 * time.Minute
)

// install tells the story of day 0.
func (c *Cluster) install(ctx context.Context) error {
	rendered, err := c.renderOnBootstrapHost(ctx)
	if err != nil || c.journal.Bootstrap.Error != "" {
		return err
	}
	c.door.leadTo(server.Bootstrap(c.profile, rendered, c.nodeKubeconfig(), c.journal.logger(record.ActorServer)))

	workersAt := bootstrapPhase + workerDelay
	if c.plan.EarlyWorkers {
		workersAt = 0
	}
	if err := c.buildControllers(); err != nil {
		return err
	}
	if err := c.addMachines(ctx, mco.Master, c.plan.Masters, 0); err != nil {
		return err
	}
	if err := c.addMachines(ctx, mco.Worker, c.plan.Workers, workersAt); err != nil {
		return err
	}
	c.journal.actAs(record.ActorInstaller)
	for _, object := range c.plan.Assets.Cluster {
		if err := c.cache.Put(ctx, object); err != nil {
			return c.blameInput(fmt.Errorf("creating %s: %w", mco.RefOf(object), err))
		}
	}
	for _, step := range c.plan.InstallSteps {
		if err := c.begin(ctx, step); err != nil {
			return err
		}
	}
	if err := c.noteBusy(c.scheduler.RunFor(ctx, bootstrapPhase)); err != nil {
		return err
	}

	c.serveFromCluster()
	if err := c.deploySubject(); err != nil {
		return err
	}
	for _, controller := range c.controllers {
		c.startController(ctx, controller)
	}
	return c.settle(ctx)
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

func (c *Cluster) serveFromCluster() {
	c.door.leadTo(server.Cluster(c.profile, c.cache.Client(), c.nodeKubeconfig(), c.journal.logger(record.ActorServer)))
	c.scheduler.Changed("the config server")
}

// renderOnBootstrapHost records a failure to render rather than return it: that
// is something a scenario can expect.
func (c *Cluster) renderOnBootstrapHost(ctx context.Context) (out bootstrap.Output, err error) {
	files, err := installer.Files(c.plan.Assets.Bootstrap)
	if err != nil {
		return out, exit.BadInput.Wrap(err)
	}
	var refusal error
	if c.env.Subject != nil {
		if out, refusal, err = c.env.Subject.Bootstrap(ctx, c.profile, files); err != nil {
			return out, err
		}
	} else if files, refusal = bootstrap.Prepare(c.profile, files); refusal == nil {
		out, refusal = bootstrap.Render(c.profile, c.plan.Extras, files, c.rand)
	}

	log := c.journal.logger(record.ActorBootstrap)
	for _, line := range slices.Concat(c.plan.Assets.Log, out.Log) {
		log("%s", line)
	}
	c.journal.Bootstrap = record.Bootstrap{Inputs: out.Inputs, Files: out.Files, Sources: out.Sources, Rendered: renderedByPool(out)}
	if refusal != nil {
		log("%v", refusal)
		c.journal.Bootstrap.Error = refusal.Error()
	}
	return out, nil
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
