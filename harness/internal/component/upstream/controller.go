package upstream

import (
	"context"
	"fmt"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/infra/sandbox"
)

// controller is a real machine-config-controller.
type controller struct {
	from               *folder
	bootstrap, cluster *build
}

func openController(ctx context.Context, from *folder, set *component.Set) (err error) {
	if from.registry != nil {
		if err := sandbox.Check(ctx); err != nil {
			return fmt.Errorf("%w: it asks a registry for images, so it needs a network of its own, and %w", errCannotRun, err)
		}
	}
	c := &controller{from: from, bootstrap: from.controller, cluster: from.controller}
	if from.BootstrapBinary != "" {
		c.bootstrap, err = examine(ctx, from.BootstrapBinary, from.BootstrapTemplates)
	}
	set.Controller = c
	return err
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
		},
		Needs:     component.Needs{APIServer: true, Kinds: watchedKinds},
		Bootstrap: component.Version{Name: c.bootstrap.version, Commit: c.bootstrap.commit},
		Cluster:   component.Version{Name: c.cluster.version, Commit: c.cluster.commit},
	}
}
