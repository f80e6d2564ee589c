package upstream

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/loopback"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/release"
)

const (
	kubeconfigFile = "kubeconfig"
	// controllerActor is the name under which the log is recorded.
	controllerActor = "controller"
	lockName        = "machine-config-controller"
)

// controllerProcess is `machine-config-controller start` in one cluster.
type controllerProcess struct {
	*controller
	profile *release.Profile
	owner   *owner.Owner
	config  *rest.Config
	logf    component.Logf

	// process is nil until the operator has made a ControllerConfig.
	process  *owner.Process
	cmd      *exec.Cmd
	activity *activity
	// gates is the FeatureGate that the process started with.
	gates *configv1.FeatureGate

	inputs, anything change
}

func (c *controller) Deploy(_ context.Context, cluster *component.Cluster) (err error) {
	p := &controllerProcess{controller: c, profile: cluster.Profile, logf: cluster.Logger(controllerActor), activity: newActivity()}
	if p.config, err = loopback.Config(cluster.Kubeconfig); err != nil {
		return err
	}
	if p.owner, err = owner.Claim(); err != nil {
		return err
	}
	cluster.Track(p)
	return exit.Environment.Wrap(os.WriteFile(filepath.Join(p.owner.Dir(), kubeconfigFile), cluster.Kubeconfig, 0o600))
}

// keepRunning plays the operator, which deploys the controller after the pools
// and the ControllerConfig, and the kubelet, which restarts it when it exits
// because the feature gates have changed. Any other end is an error.
func (c *controllerProcess) keepRunning(ctx context.Context, objects mco.Objects) error {
	gates := mco.Find[*configv1.FeatureGate](objects, mco.Singleton)
	if c.process == nil {
		if mco.Find[*mcfgv1.ControllerConfig](objects, mco.ControllerConfigName) == nil {
			return nil
		}
		return c.launch(ctx, gates)
	}
	if !c.process.Ended() {
		return nil
	}
	if end := c.cmd.ProcessState; !end.Success() || gates == c.gates {
		return exit.Environment.Errorf("the controller died (%s). The end of its log:\n%s", end, endOfLog(&c.activity.tail))
	}
	return c.launch(ctx, gates)
}

func (c *controllerProcess) launch(ctx context.Context, gates *configv1.FeatureGate) (err error) {
	if err := c.breakLock(ctx); err != nil {
		return fmt.Errorf("removing the last controller's lock: %w", err)
	}
	c.flushLog()
	c.activity, c.gates, c.inputs, c.anything = newActivity(), gates, change{}, change{}

	// At this verbosity the controller marks the start and the end of each sync.
	cmd := exec.Command(c.cluster.binary, "start", "-v", "4",
		"--kubeconfig", kubeconfigFile, "--templates", c.cluster.templates, "--resourcelock-namespace", mco.Namespace)
	if strings.Contains(c.cluster.startHelp, "--metrics-listen-address") {
		cmd.Args = append(cmd.Args, "--metrics-listen-address", "127.0.0.1:0")
	}
	confine(cmd, c.owner.Dir(), c.profile)
	cmd.Stderr = c.activity
	c.cmd = cmd
	c.process, err = c.owner.Start(cmd)
	return err
}

// breakLock spares a new process the minutes until a killed one's lease ends.
func (c *controllerProcess) breakLock(ctx context.Context) error {
	connection, err := rest.HTTPClientFor(c.config)
	if err != nil {
		return err
	}
	defer utilnet.CloseIdleConnectionsFor(connection.Transport)
	api, err := kubernetes.NewForConfigAndClient(c.config, connection)
	if err != nil {
		return err
	}
	return errors.Join(
		client.IgnoreNotFound(api.CoreV1().ConfigMaps(mco.Namespace).Delete(ctx, lockName, metav1.DeleteOptions{})),
		client.IgnoreNotFound(api.CoordinationV1().Leases(mco.Namespace).Delete(ctx, lockName, metav1.DeleteOptions{})),
	)
}

// flushLog records the log on the scheduler's goroutine, which owns the clock.
func (c *controllerProcess) flushLog() {
	for _, message := range c.activity.take() {
		c.logf("%s", message)
	}
}

func (c *controllerProcess) Stop() error { return c.owner.Close() }
