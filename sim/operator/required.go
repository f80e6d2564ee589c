package operator

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/render"
)

const requiredPoolsTimeout = 10 * time.Minute

// requirePools waits for the pools that an upgrade depends on, by default only master.
func (o *operator) requirePools(ctx context.Context, cc *mcfgv1.ControllerConfig) error {
	pools, err := listPools(ctx, o.Client)
	if err != nil {
		return err
	}
	configs, err := o.configsByName(ctx)
	if err != nil {
		return err
	}
	messages := &o.profile.Operator.Messages
	wait := func(message string) error {
		return &waitError{"syncRequiredMachineConfigPools", o.poolsTimeout(pools), errors.New(message)}
	}
	for _, pool := range pools {
		degraded := mco.PoolIs(pool, mcfgv1.MachineConfigPoolDegraded)
		if degraded && o.profile.Operator.Sync.AnyDegradedPoolBlocks {
			return wait(describePool(messages.PoolDegraded, pool))
		}
		if !required(pool) {
			continue
		}
		why := o.whyOutdated(pool, configs)
		if why == "" && o.profile.Operator.Sync.CheckRelease {
			why = o.whyOtherRelease(pool, configs[pool.Status.Configuration.Name], cc)
		}
		switch {
		case why != "":
			return wait(describePool(messages.PoolOutdated, pool, "{why}", why))
		case degraded:
			return wait(describePool(messages.PoolDegraded, pool))
		case pool.Generation <= pool.Status.ObservedGeneration && mco.PoolIs(pool, mcfgv1.MachineConfigPoolUpdated):
		case pool.Spec.Paused && messages.PoolPaused != "":
			return errors.New(describePool(messages.PoolPaused, pool))
		default:
			return wait(describePool(messages.PoolNotReady, pool))
		}
	}
	return nil
}

func required(pool *mcfgv1.MachineConfigPool) bool {
	_, ok := pool.Labels[mco.RequiredForUpgradeLabel]
	return ok
}

func (o *operator) poolsTimeout(pools []*mcfgv1.MachineConfigPool) time.Duration {
	var nodes int32
	for _, pool := range pools {
		if required(pool) && o.profile.Operator.Sync.TimeoutPerNode {
			nodes += pool.Status.MachineCount
		}
	}
	return time.Duration(max(nodes, 1)) * requiredPoolsTimeout
}

func (o *operator) configsByName(ctx context.Context) (map[string]*mcfgv1.MachineConfig, error) {
	configs, err := listConfigs(ctx, o.Client)
	byName := make(map[string]*mcfgv1.MachineConfig, len(configs))
	for _, config := range configs {
		byName[config.Name] = config
	}
	return byName, err
}

// whyOutdated says why the config that a pool has reached is not this
// controller's work. It is empty if it is.
func (o *operator) whyOutdated(pool *mcfgv1.MachineConfigPool, configs map[string]*mcfgv1.MachineConfig) string {
	messages, version := &o.profile.Operator.Messages, o.profile.Payload.ControllerVersion
	explain := func(from release.SummaryRule, format string, args ...any) string {
		why := fmt.Sprintf(format, args...)
		if messages.SummaryAfter == from || messages.SummaryAfter == release.SummaryAfterAll {
			why += ": " + summarize(messages, pool)
		}
		return why
	}
	reached := pool.Status.Configuration
	switch {
	case pool.Spec.Configuration.Name == "":
		return explain(release.SummaryAfterAll, "configuration spec for pool %s is empty", pool.Name)
	case reached.Name == "":
		return explain(release.SummaryAfterEmptyStatus, "configuration status for pool %s is empty", pool.Name)
	case len(reached.Source) == 0:
		return explain(release.SummaryAfterAll, "list of MachineConfigs that were used to generate configuration for pool %s is empty", pool.Name)
	}
	names := []string{reached.Name}
	for _, source := range reached.Source {
		names = append(names, source.Name)
	}
	for _, name := range names {
		if configs[name] == nil {
			return configNotFound(name).Error()
		}
		stamp, stamped := configs[name].Annotations[mco.GeneratedByControllerVersion]
		if !stamped && name == reached.Name {
			return explain(release.SummaryAfterAll, "%s must be created by controller version %s", name, version)
		}
		if stamped && stamp != version {
			return explain(release.SummaryAfterAll, "controller version mismatch for %s expected %s has %s", name, version, stamp)
		}
	}
	return ""
}

// whyOtherRelease says why a pool's config is not of this release. It is empty if it is.
func (o *operator) whyOtherRelease(pool *mcfgv1.MachineConfigPool, config *mcfgv1.MachineConfig, cc *mcfgv1.ControllerConfig) string {
	image, wanted := config.Spec.OSImageURL, render.OSImage(&o.profile.Render.Merge, cc)
	if _, overridden := config.Annotations[mco.OSImageOverridden]; !overridden && image != wanted {
		return fmt.Sprintf("osImageURL mismatch for %s in %s expected: %s got: %s", pool.Name, config.Name, wanted, image)
	}
	if stamp, version := config.Annotations[mco.ReleaseImageVersion], o.profile.Payload.Version; stamp != version {
		return fmt.Sprintf("release image version mismatch for %s in %s expected: %s got: %s", pool.Name, config.Name, version, stamp)
	}
	return ""
}

// configNotFound is worded as by a lister, which names the resource in the singular.
func configNotFound(name string) error {
	return apierrors.NewNotFound(mcfgv1.GroupVersion.WithResource("machineconfig").GroupResource(), name)
}

// summarize puts a pool's state in one line.
func summarize(messages *release.OperatorMessages, pool *mcfgv1.MachineConfigPool) string {
	switch {
	case mco.PoolIs(pool, mcfgv1.MachineConfigPoolRenderDegraded):
		c := poolCondition(&pool.Status, mcfgv1.MachineConfigPoolRenderDegraded)
		return describePool(messages.PoolRenderFailed, pool, "{reason}", strconv.Quote(c.Reason), "{message}", strconv.Quote(c.Message))
	case mco.PoolIs(pool, mcfgv1.MachineConfigPoolNodeDegraded):
		c := poolCondition(&pool.Status, mcfgv1.MachineConfigPoolNodeDegraded)
		return fmt.Sprintf("pool is degraded because nodes fail with %q: %q", c.Reason, c.Message)
	case mco.PoolIs(pool, mcfgv1.MachineConfigPoolUpdated):
		return fmt.Sprintf("all %d nodes are at latest configuration %s", pool.Status.MachineCount, pool.Status.Configuration.Name)
	case mco.PoolIs(pool, mcfgv1.MachineConfigPoolUpdating):
		return describePool(messages.PoolUpdating, pool)
	}
	return "<unknown>"
}

// describePool fills in a message about a pool.
func describePool(message string, pool *mcfgv1.MachineConfigPool, more ...string) string {
	status := &pool.Status
	return fill(message, append(more,
		"{pool}", pool.Name,
		"{total}", fmt.Sprint(status.MachineCount),
		"{ready}", fmt.Sprint(status.ReadyMachineCount),
		"{updated}", fmt.Sprint(status.UpdatedMachineCount),
		"{unavailable}", fmt.Sprint(status.UnavailableMachineCount),
		"{degraded}", fmt.Sprint(status.DegradedMachineCount),
		"{isDegraded}", fmt.Sprint(mco.PoolIs(pool, mcfgv1.MachineConfigPoolDegraded)),
		"{degradedMessage}", poolCondition(status, mcfgv1.MachineConfigPoolDegraded).Message,
		"{target}", pool.Spec.Configuration.Name,
		"{current}", status.Configuration.Name,
	)...)
}
