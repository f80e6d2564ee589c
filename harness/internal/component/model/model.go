// Package model plays each component with the code of sim and fakenode.
package model

import (
	"context"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/bootstrap"
	"github.com/mcosim/mcosim/sim/operator"
	"github.com/mcosim/mcosim/sim/server"
)

// Set returns the model of all four programs.
func Set() component.Set {
	return component.Set{Operator: Operator{}, Controller: Controller{}, Server: Server{}, Daemon: Daemon{}}
}

// Operator derives the ControllerConfig, deploys the rest and writes the ClusterOperator.
type Operator struct{}

// Describe implements component.Component.
func (Operator) Describe() component.Description {
	return component.Description{Points: []string{mco.Operator}}
}

// Bootstrap implements component.Component.
func (Operator) Bootstrap(_ context.Context, host *component.BootstrapHost) (err error) {
	host.Files, err = bootstrap.Prepare(host.Profile, host.Files)
	return component.Refuse(err)
}

// Deploy implements component.Component.
func (Operator) Deploy(_ context.Context, c *component.Cluster) error {
	return scheduleOne(c, operator.Operator)
}

// DeployConfigOperator deploys what writes the FeatureGate's status. It is always the model's.
func DeployConfigOperator(_ context.Context, c *component.Cluster) error {
	return scheduleOne(c, operator.ConfigOperator)
}

// DeployNetworkOperator deploys what writes the Proxy's status. It is always the model's.
func DeployNetworkOperator(_ context.Context, c *component.Cluster) error {
	return scheduleOne(c, operator.NetworkOperator)
}

func scheduleOne(c *component.Cluster, build func(mco.Env, *release.Profile) mco.Controller) error {
	return c.Schedule(func() ([]mco.Controller, error) { return []mco.Controller{build(c.Env, c.Profile)}, nil })
}

// Controller renders at bootstrap, and in the cluster runs the producers, render, rollout and drain.
type Controller struct{}

// Describe implements component.Component.
func (Controller) Describe() component.Description {
	return component.Description{Points: mco.SubControllers()}
}

// Bootstrap implements component.Component.
func (Controller) Bootstrap(_ context.Context, host *component.BootstrapHost) (err error) {
	host.Rendered, err = bootstrap.Render(host.Profile, host.Extras, host.Files, host.Rand)
	return component.Refuse(err)
}

// Deploy implements component.Component.
func (Controller) Deploy(_ context.Context, c *component.Cluster) error {
	return c.Schedule(func() ([]mco.Controller, error) {
		controllers, err := operator.Controllers(c.Env, c.Profile, c.Extras)
		return controllers, exit.BadInput.Wrap(err)
	})
}

// DeployOutsideProducers deploys a scenario's other operators beside a controller that is not the model's.
func DeployOutsideProducers(_ context.Context, c *component.Cluster) error {
	return c.Schedule(func() ([]mco.Controller, error) { return operator.OutsideProducers(c.Env, c.Profile, c.Extras) })
}

// Server serves Ignition.
type Server struct{}

// Describe implements component.Component.
func (Server) Describe() component.Description { return component.Description{} }

// Bootstrap implements component.Component.
func (Server) Bootstrap(_ context.Context, host *component.BootstrapHost) error {
	host.Server = server.Bootstrap(host.Profile, host.Rendered, host.NodeKubeconfig, host.Logger(record.ActorServer))
	return nil
}

// Deploy implements component.Component.
func (Server) Deploy(_ context.Context, c *component.Cluster) error {
	c.Serve(server.Cluster(c.Profile, c.Client, c.NodeKubeconfig, c.Logger(record.ActorServer)))
	return nil
}

// Daemon is first boot and the daemon on every machine.
type Daemon struct{}

// Describe implements component.Daemon.
func (Daemon) Describe() component.Description {
	return component.Description{Points: machine.Steps(), Faults: machine.Steps()}
}

// Deploy implements component.Daemon. The operator has made all that the daemon needs.
func (Daemon) Deploy(context.Context, *component.Cluster) error { return nil }

// Program implements component.Daemon.
func (Daemon) Program(cluster *component.Cluster) *machine.Program {
	return machine.ProgramOf(cluster.Profile)
}
