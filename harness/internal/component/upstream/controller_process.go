package upstream

import (
	"cmp"
	"context"
	"errors"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	operatorv1 "github.com/openshift/api/operator/v1"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/component/model"
	"github.com/mcosim/mcosim/internal/exit"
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
	_, err := ensureSettings(ctx, cluster)
	return errors.Join(err, p.deploy(c.from, c.cluster, cluster), model.DeployOutsideProducers(ctx, cluster))
}

// ensureSettings returns the MachineConfiguration, which the model's operator does without and newer
// programs wait for. It is nil beside a real operator, which makes its own.
func ensureSettings(ctx context.Context, cluster *component.Cluster) (*operatorv1.MachineConfiguration, error) {
	if cluster.Workloads {
		return nil, nil
	}
	settings := &operatorv1.MachineConfiguration{ObjectMeta: metav1.ObjectMeta{Name: mco.Singleton}}
	_, err := controllerutil.CreateOrUpdate(ctx, cluster.Client, settings, func() error {
		settings.Spec.ManagementState = cmp.Or(settings.Spec.ManagementState, operatorv1.Managed)
		return nil
	})
	return settings, exit.Environment.Wrap(err)
}

// keepRunning starts the controller once there are pools and a ControllerConfig.
func (c *controllerProcess) keepRunning(ctx context.Context, objects mco.Objects) error {
	if needed, err := c.needsLaunch(objects); !needed || mco.Find[*mcfgv1.ControllerConfig](objects, mco.ControllerConfigName) == nil {
		return err
	}
	if c.process == nil {
		if err := c.reachRegistry(c.from.registry, c.registrySigner, objects); err != nil {
			return err
		}
		if c.hasWorkload {
			if err := c.followWorkload(ctx, "deployments", &appsv1.Deployment{}); err != nil {
				return err
			}
		}
	}
	c.inputs, c.anything = change{}, change{}
	args := []string{"--resourcelock-namespace", mco.Namespace}
	if strings.Contains(c.build.startHelp, "--streams-cache") {
		args = append(args, "--streams-cache", "cache")
	}
	container, err := c.container(ctx, args...)
	if err = cmp.Or(err, c.breakLock(ctx, "machine-config-controller")); err != nil {
		return err
	}
	if !c.isolated {
		container.Args = append(container.Args, "--templates", c.build.templates)
	}
	// A producer that has an input is sure to sync, so its silence would mean that its log is not understood.
	var producers []string
	if mco.Find[*configv1.FeatureGate](objects, mco.Singleton) != nil {
		producers = append(producers, "kubelet")
	}
	if mco.Find[*configv1.Image](objects, mco.Singleton) != nil {
		producers = append(producers, "container")
	}
	return c.launch(ctx, synclog.Controller(producers...), objects, container)
}
