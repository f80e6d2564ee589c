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

	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/harness/internal/run"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/loopback"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/release"
)

const (
	kubeconfigFile = "kubeconfig"
	lockName       = "machine-config-controller"
)

// controller is `machine-config-controller start` in one cluster.
type controller struct {
	ownedSubject
	profile *release.Profile
	dir     string
	config  *rest.Config
	logf    func(format string, args ...any)

	// process is nil until the operator has made a ControllerConfig.
	process  *owner.Process
	cmd      *exec.Cmd
	activity *activity
	// gates is the FeatureGate that the process started with.
	gates *configv1.FeatureGate

	inputs, anything change
}

// Deploy implements run.Subject.
func (s ownedSubject) Deploy(p *release.Profile, kubeconfig []byte, logf func(format string, args ...any)) (run.Outside, error) {
	config, err := loopback.Config(kubeconfig)
	if err != nil {
		return nil, err
	}
	c := &controller{ownedSubject: s, profile: p, config: config, logf: logf, activity: newActivity()}
	if c.dir, err = os.MkdirTemp(s.owner.Dir(), "controller"); err != nil {
		return nil, err
	}
	return c, os.WriteFile(filepath.Join(c.dir, kubeconfigFile), kubeconfig, 0o600)
}

// keepRunning plays the operator, which deploys the controller after the pools
// and the ControllerConfig, and the kubelet, which restarts it when it exits
// because the feature gates have changed. Any other end is an error.
func (c *controller) keepRunning(ctx context.Context, objects mco.Objects) error {
	gates := mco.Find[*configv1.FeatureGate](objects, mco.Singleton)
	if c.process == nil {
		if mco.Find[*mcfgv1.ControllerConfig](objects, mco.ControllerConfigName) == nil {
			return nil
		}
		return c.launch(ctx, gates)
	}
	select {
	case <-c.process.Done():
	default:
		return nil
	}
	if end := c.cmd.ProcessState; !end.Success() || gates == c.gates {
		return exit.Environment.Errorf("the controller died (%s). The end of its log:\n%s", end, endOfLog(&c.activity.tail))
	}
	return c.launch(ctx, gates)
}

func (c *controller) launch(ctx context.Context, gates *configv1.FeatureGate) (err error) {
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
	confine(cmd, c.dir, c.profile)
	cmd.Stderr = c.activity
	c.cmd = cmd
	c.process, err = c.owner.Start(cmd)
	return err
}

// breakLock spares a new process the minutes until a killed one's lease ends.
func (c *controller) breakLock(ctx context.Context) error {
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
func (c *controller) flushLog() {
	for _, message := range c.activity.take() {
		c.logf("%s", message)
	}
}

// Stop implements run.Outside.
func (c *controller) Stop() error {
	if c.process != nil {
		c.process.Stop()
	}
	return os.RemoveAll(c.dir)
}
