package upstream

import (
	"cmp"
	"context"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/internal/mco"
)

// controller is a real machine-config-controller.
type controller struct {
	from               *folder
	bootstrap, cluster *build
	patience           time.Duration
}

func openController(ctx context.Context, from *folder, set *component.Set) (err error) {
	c := &controller{from: from, bootstrap: from.controller, cluster: from.controller, patience: cmp.Or(from.Patience, defaultPatience)}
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
		Build:   c.from.describe(component.ControllerName, builds),
		Release: c.from.release,
		Owns: []string{
			"inputs.firstDocumentOnly", "inputs.userPoolReplacesBuiltIn",
			"render.templates", "render.producers", "render.gates", "render.nodeConfig", "render.merge",
			"operator.producers", "operator.render", "operator.rollout", "payload.operatorVersion", "payload.controllerVersion",
		},
		Needs:     component.Needs{APIServer: true, Kinds: controllerKinds},
		Bootstrap: component.Version{Name: c.bootstrap.version, Commit: c.bootstrap.commit},
		Cluster:   component.Version{Name: c.cluster.version, Commit: c.cluster.commit},
	}
}

// Without one of these kinds, a part of the controller waits for ever, in silence.
var controllerKinds = []*mco.Kind{
	{GVK: mcfgv1.GroupVersion.WithKind("MachineOSConfig"), Plural: "machineosconfigs", HasStatus: true},
	{GVK: mcfgv1.GroupVersion.WithKind("MachineOSBuild"), Plural: "machineosbuilds", HasStatus: true},
	{GVK: mcfgv1.GroupVersion.WithKind("MachineConfigNode"), Plural: "machineconfignodes", HasStatus: true},
	{GVK: mcfgv1.GroupVersion.WithKind("PinnedImageSet"), Plural: "pinnedimagesets", HasStatus: true},
}
