package upstream

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/infra/controlplane"
	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/loopback"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/synclog"
)

// program is the `start` of a real operator, controller or server in one cluster.
type program struct {
	*workspace
	from         *folder
	build        *build
	logf, errorf component.Logf
	// hasWorkload says that the operator makes a Deployment or a DaemonSet for it.
	hasWorkload bool

	registrySigner *tls.Certificate

	// These are the administrator's.
	admin      []byte
	config     *rest.Config
	connection *http.Client
	api        kubernetes.Interface

	// wanted is the pod that the program's workload asks for, and pod the one that runs.
	// Both are nil without a workload. mcosim then makes up the command line.
	wanted atomic.Pointer[corev1.PodTemplateSpec]
	pod    *corev1.PodTemplateSpec
	// volumes has the files of each ConfigMap or Secret that the pod may mount.
	volumes map[string]map[string]string

	// process is nil until the first launch.
	process *owner.Process
	// died is the process whose end has been reported. Only a standing cluster asks again, and then gets a new process.
	died *owner.Process
	cmd  *exec.Cmd
	log  *programLog
	// gates is the FeatureGate that the process started with.
	gates *configv1.FeatureGate
}

// deploy prepares a program for a cluster. Stop it, even after an error.
func (p *program) deploy(from *folder, b *build, cluster *component.Cluster) (err error) {
	p.logf, p.errorf = cluster.Logger(b.name), cluster.ErrorLogger(b.name)
	p.from, p.build, p.hasWorkload, p.log = from, b, cluster.Workloads, newProgramLog(synclog.Table{})
	if p.workspace, err = newWorkspace(cluster.Profile, b.isolated || from.registry != nil); err != nil {
		return err
	}
	if p.config, err = loopback.Config(cluster.Kubeconfig); err != nil {
		return err
	}
	if p.connection, err = rest.HTTPClientFor(p.config); err != nil {
		return err
	}
	p.admin, p.volumes, p.registrySigner = cluster.Kubeconfig, map[string]map[string]string{}, cluster.RegistrySigner
	p.stops = append(p.stops, func() { utilnet.CloseIdleConnectionsFor(p.connection.Transport) })
	if p.api, err = kubernetes.NewForConfigAndClient(p.config, p.connection); err != nil {
		return err
	}
	return p.reachAPIServer(cluster.Kubeconfig)
}

// needsLaunch plays the kubelet, which replaces an outdated pod, and restarts a program
// that exits because the feature gates have changed. Any other end is an error.
func (p *program) needsLaunch(objects mco.Objects) (bool, error) {
	switch {
	case p.process == nil, p.process == p.died:
		return true, nil
	case !mco.Equal(p.pod, p.wanted.Load()):
		p.logf("Replacing the pod, whose template has changed")
		p.process.Stop()
	case !p.process.Ended():
		return false, nil
	case !p.cmd.ProcessState.Success() || p.gates == mco.Find[*configv1.FeatureGate](objects, mco.Singleton):
		p.died = p.process
		return false, component.Crashed("the %s died (%s). The end of its log:\n%s", p.build.name, p.cmd.ProcessState, endOfLog(&p.log.tail))
	}
	return true, nil
}

// container returns the wanted pod's container or, without a workload, one with these flags.
func (p *program) container(ctx context.Context, flags ...string) (mco.Container, error) {
	if p.wanted.Load() != nil {
		return p.enterPod(ctx)
	}
	return mco.Container{Args: append([]string{"start"}, flags...), Env: p.versionEnv}, nil
}

func (p *program) launch(ctx context.Context, table synclog.Table, objects mco.Objects, c mco.Container) error {
	p.flushLog()
	p.log, p.gates = newProgramLog(table), mco.Find[*configv1.FeatureGate](objects, mco.Singleton)
	// At this verbosity a program marks the start and the end of each sync.
	c.Args = append(c.Args, "-v", "4", "--kubeconfig", kubeconfigFile)
	if !p.isolated && strings.Contains(p.build.startHelp, "--metrics-listen-address") {
		c.Args = append(c.Args, "--metrics-listen-address", "127.0.0.1:0")
	}
	if err := p.reachProxies(objects); err != nil {
		return err
	}
	return p.run(ctx, c)
}

func (p *program) run(ctx context.Context, c mco.Container) (err error) {
	if p.cmd, err = p.command(ctx, p.build, c); err != nil {
		return err
	}
	p.cmd.Stderr = p.log
	p.process, err = p.Start(p.cmd)
	return exit.Environment.Wrap(err)
}

// breakLock spares a new process the minutes until a killed one's lease ends.
func (p *program) breakLock(ctx context.Context, name string) error {
	return errors.Join(
		client.IgnoreNotFound(p.api.CoreV1().ConfigMaps(mco.Namespace).Delete(ctx, name, metav1.DeleteOptions{})),
		client.IgnoreNotFound(p.api.CoordinationV1().Leases(mco.Namespace).Delete(ctx, name, metav1.DeleteOptions{})),
	)
}

// serveMissingKinds adds a CRD for each kind that the program has tried in vain to watch.
func (p *program) serveMissingKinds(ctx context.Context) error {
	for _, kind := range take(p.log, &p.log.missing) {
		if p.from.crds.has(kind) {
			continue // a cluster with this feature set lacks it too
		}
		p.from.takeScope(kind)
		if err := controlplane.Serve(ctx, p.config, kind); err != nil {
			return err
		}
	}
	return nil
}

// await blocks until something happens or the time has come, and reports whether the cache has news.
func (p *program) await(ctx context.Context, cache component.Watch, until time.Time) (news bool, err error) {
	select {
	case <-ctx.Done():
		return false, fmt.Errorf("%w; the end of the %s's log:\n%s", context.Cause(ctx), p.build.name, endOfLog(&p.log.tail))
	case <-cache.Arrived():
	case <-p.log.arrived:
	case <-p.process.Done():
	case <-time.After(time.Until(until)):
	}
	return cache.Drain(), cmp.Or(cache.Err(), p.serveMissingKinds(ctx))
}

// stalled is the error for a program that has used up its patience. If the API shows no work
// that it owes, and only its log leaves a doubt, then the log is not understood.
func (p *program) stalled(owesWork bool, pending ...string) error {
	p.log.Lock()
	defer p.log.Unlock()
	if awaited := p.log.tracker.Awaited(); awaited != "" && !owesWork {
		return component.NotUnderstood(p.build.name, awaited, endOfLog(&p.log.tail))
	}
	return component.Crashed("the %s has stalled: it changed nothing for %s, though\n    %s\nThe end of its log:\n%s",
		p.build.name, p.from.patience(), strings.Join(pending, "\n    "), endOfLog(&p.log.tail))
}

// flushLog records the log on the scheduler's goroutine, which owns the clock.
func (p *program) flushLog() {
	for _, line := range take(p.log, &p.log.unread) {
		if line.IsError() {
			p.errorf("%s", line.Message)
		} else {
			p.logf("%s", line.Message)
		}
	}
}

func (p *program) Stop() error {
	if p.workspace == nil {
		return nil
	}
	return p.Close()
}

// runBootstrap runs a program's `bootstrap` to its end. refusalMark precedes the reason for which that gives up.
func (b *build) runBootstrap(ctx context.Context, cmd *exec.Cmd, refusalMark string) (log []string, err error) {
	var stderr strings.Builder
	var end owner.Tail
	cmd.Stderr = io.MultiWriter(&stderr, &end)
	err = owner.Run(ctx, cmd)

	for line := range strings.Lines(stderr.String()) {
		// Other lines continue a dump of a whole object or of every goroutine.
		if line := (synclog.Table{}).Parse(strings.TrimSpace(line)); line.File != "" {
			log = append(log, line.Message)
			if reason, refused := strings.CutPrefix(line.Message, refusalMark); refused && err != nil {
				return log, component.Refuse(errors.New(reason))
			}
		}
	}
	switch {
	case err == nil || ctx.Err() != nil:
		return log, err
	case cmd.ProcessState == nil:
		return log, exit.Environment.Errorf("bootstrap did not start: %w", err)
	}
	return log, component.Crashed("the %s died in bootstrap (%s). The end of its log:\n%s", b.name, cmd.ProcessState, endOfLog(&end))
}
