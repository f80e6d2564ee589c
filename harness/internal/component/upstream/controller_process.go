package upstream

import (
	"context"
	"errors"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	operatorv1 "github.com/openshift/api/operator/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/component/model"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/synclog"
)

// controllerProcess is `machine-config-controller start` in one cluster.
type controllerProcess struct {
	program

	inputs, anything change
}

func (c *controller) Deploy(ctx context.Context, cluster *component.Cluster) error {
	p := &controllerProcess{}
	cluster.Track(p)
	// The model's operator does without this object, for which a newer controller's render waits.
	settings := &operatorv1.MachineConfiguration{ObjectMeta: metav1.ObjectMeta{Name: mco.Singleton}}
	if err := client.IgnoreAlreadyExists(cluster.Client.Create(ctx, settings)); err != nil {
		return err
	}
	return errors.Join(p.deploy(c.from, c.cluster, cluster), model.DeployOutsideProducers(ctx, cluster))
}

// keepRunning starts the controller once there are pools and a ControllerConfig.
func (c *controllerProcess) keepRunning(ctx context.Context, objects mco.Objects) error {
	if needed, err := c.needsLaunch(objects); !needed || mco.Find[*mcfgv1.ControllerConfig](objects, mco.ControllerConfigName) == nil {
		return err
	}
	if c.process == nil {
		if err := c.reachRegistry(c.from.registry, objects); err != nil {
			return err
		}
	}
	c.inputs, c.anything = change{}, change{}
	args := []string{"--templates", c.build.templates, "--resourcelock-namespace", mco.Namespace}
	if strings.Contains(c.build.startHelp, "--streams-cache") {
		args = append(args, "--streams-cache", "cache")
	}
	if err := c.breakLock(ctx, "machine-config-controller"); err != nil {
		return err
	}
	// A producer that has an input is sure to sync, so its silence would mean that its log is not understood.
	var producers []string
	if mco.Find[*configv1.FeatureGate](objects, mco.Singleton) != nil {
		producers = append(producers, "kubelet")
	}
	if mco.Find[*configv1.Image](objects, mco.Singleton) != nil {
		producers = append(producers, "container")
	}
	return c.launch(ctx, synclog.Controller(producers...), objects, args...)
}
