package upstream

import (
	"context"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/infra/sandbox"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/exit"
)

// controller is a real machine-config-controller.
type controller struct {
	from               *folder
	bootstrap, cluster *build
}

func openController(ctx context.Context, from *folder, set *component.Set) (err error) {
	c := &controller{from: from, bootstrap: from.controller, cluster: from.controller}
	if from.BootstrapBinary != "" {
		if c.bootstrap, err = examine(ctx, from.BootstrapBinary, from.BootstrapTemplates); err != nil {
			return err
		}
	}
	set.Controller = c
	// Only a sandbox can lead it to mcosim's registry, or put its templates in their fixed place.
	if from.registry != nil || c.bootstrap.needsFixedTemplates() {
		return exit.Environment.Wrap(sandbox.Check(ctx))
	}
	return nil
}

func (c *controller) Describe() component.Description {
	builds := c.cluster.String()
	if c.bootstrap != c.cluster {
		builds += ", bootstrap " + c.bootstrap.String()
	}
	return component.Description{
		Build:   c.from.describe(builds),
		Release: c.from.release,
		Owns: []string{
			"inputs.firstDocumentOnly", "inputs.userPoolReplacesBuiltIn",
			"render.templates", "render.producers", "render.gates", "render.nodeConfig", "render.merge",
			"operator.producers", "operator.render", "operator.rollout", "payload.operatorVersion", "payload.controllerVersion",
			scenario.ControllerProducersSwitch,
		},
		Needs:     component.Needs{Kinds: watchedKinds},
		Bootstrap: component.Version{Name: c.bootstrap.version, Commit: c.bootstrap.commit},
		Cluster:   component.Version{Name: c.cluster.version, Commit: c.cluster.commit},
	}
}
