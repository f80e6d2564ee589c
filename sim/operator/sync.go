package operator

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/internal/controllerconfig"
)

const requiredPoolsTask = "RequiredPools"

// operator runs the sync pass. Where a real one blocks and polls, it runs the
// pass again on every change and remembers only since when it has been waiting.
type operator struct {
	mco.Env
	profile *release.Profile
	inputs  []*mco.Kind
	// daemonImage differs whenever the daemon's behaviour does, as a real build's digest would.
	daemonImage string

	started bool
	// bringUp lasts from a start without a ControllerConfig to the first pass that succeeds.
	bringUp bool

	waitingFor   string
	waitingSince time.Time
}

// failure is the task at which a pass stopped.
type failure struct {
	task string
	err  error
}

func (f *failure) reason() string { return f.task + "Failed" }

// waitError is a task's answer while what it waits for has not happened. It
// fails the pass only once it has lasted for the timeout.
type waitError struct {
	name    string
	timeout time.Duration
	error
}

// Operator returns the machine-config-operator itself.
func Operator(env mco.Env, p *release.Profile) mco.Controller {
	o := &operator{Env: env, profile: p, inputs: controllerconfig.ClusterInputs()}
	o.daemonImage = fmt.Sprintf("%s@sha256:%x", mco.DaemonName, sha256.Sum256(p.DaemonJSON()))
	return mco.Controller{Name: mco.Operator, Reconciler: o, Watch: o.watch}
}

func (o *operator) watch(_ context.Context, before, after client.Object) []reconcile.Request {
	switch object := cmp.Or(after, before).(type) {
	case *configv1.ClusterOperator, *mcfgv1.ControllerConfig, *mcfgv1.MachineConfigPool, *mcfgv1.MachineConfig, *corev1.ConfigMap, *appsv1.DaemonSet:
	default:
		if !slices.Contains(o.inputs, mco.KindOf(object)) {
			return nil
		}
	}
	return request(mco.ClusterOperatorName)
}

func (o *operator) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	if err := o.start(ctx); err != nil {
		return reconcile.Result{}, err
	}
	co, err := o.clusterOperator(ctx)
	if err != nil {
		return reconcile.Result{}, err
	}
	report := o.newReport(co.Status)
	report.begin(o.bringUp)
	failed := o.runTasks(ctx, report)
	if failed != nil && lostRace(failed.err) {
		return reconcile.Result{}, failed.err
	}
	if report.pools, err = listPools(ctx, o.Client); err != nil {
		return reconcile.Result{}, err
	}

	result, passErr := o.conclude(report, failed)
	if err := o.publish(ctx, co, report, failed); err != nil {
		return reconcile.Result{}, err
	}
	if failed == nil && o.bringUp {
		o.Logf("Initialization complete")
		o.bringUp = false
		return o.Reconcile(ctx, req)
	}
	return result, passErr
}

func (o *operator) start(ctx context.Context) error {
	if o.started {
		return nil
	}
	cc, err := lookup[mcfgv1.ControllerConfig](ctx, o.Client, mco.ControllerConfigName)
	o.started, o.bringUp = err == nil, cc == nil
	return err
}

// runTasks runs the tasks of a pass in order, until one does not succeed.
func (o *operator) runTasks(ctx context.Context, report *report) *failure {
	var cc *mcfgv1.ControllerConfig
	tasks := []struct {
		name string
		run  func() error
	}{
		{"RenderConfig", func() (err error) {
			cc, err = controllerconfig.FromCluster(ctx, o.Client, o.profile, o.bringUp)
			return err
		}},
		{"MachineConfigPools", func() error { return o.applyPools(ctx) }},
		{"MachineConfigDaemon", func() error { return o.applyDaemon(ctx) }},
		{"MachineConfigController", func() error { return o.applyControllerConfig(ctx, cc) }},
		{requiredPoolsTask, func() error { return o.requirePools(ctx, cc) }},
	}
	for _, task := range tasks {
		if err := task.run(); err != nil {
			return &failure{task.name, err}
		}
		report.taskSucceeded(task.name)
	}
	return nil
}

// conclude records how the pass ended, unless it is still waiting.
func (o *operator) conclude(report *report, failed *failure) (reconcile.Result, error) {
	if wait := failed.wait(); wait != nil {
		return reconcile.Result{RequeueAfter: o.await(report, failed.task, wait)}, nil
	}
	o.waitingFor = ""
	report.end(failed)
	if failed != nil {
		return reconcile.Result{}, failed.err
	}
	return reconcile.Result{}, nil
}

// wait returns what the pass is waiting for, if that is why it stopped.
func (f *failure) wait() *waitError {
	var wait *waitError
	if f != nil && errors.As(f.err, &wait) {
		return wait
	}
	return nil
}

// await returns the time left until a wait runs out. A real operator times out
// again and again; here a timeout that would change nothing is not scheduled, so
// that a broken cluster comes to rest.
func (o *operator) await(report *report, task string, wait *waitError) time.Duration {
	if task == requiredPoolsTask && o.profile.Operator.Sync.AnyDegradedPoolBlocks {
		report.setUpgradeable()
	}
	timeout := fill(o.profile.Operator.Messages.Timeout, "{wait}", wait.name, "{error}", wait.Error())
	timedOut := *report
	timedOut.status = *report.status.DeepCopy()
	timedOut.end(&failure{task, errors.New(timeout)})
	// The next pass follows at once, and takes back what the failure made of Progressing.
	timedOut.begin(o.bringUp)

	if !mco.Equal(timedOut.status, report.status) {
		if o.waitingFor != task {
			o.waitingFor, o.waitingSince = task, o.Clock.Now()
		}
		if left := wait.timeout - o.Clock.Since(o.waitingSince); left > 0 {
			return left
		}
		*report = timedOut
	}
	o.waitingFor = ""
	return 0
}
