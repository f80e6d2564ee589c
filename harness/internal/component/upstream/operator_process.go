package upstream

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/synclog"
)

// passesToRecover is how many passes the operator gets to put its status right. A pass can fail on a write that it lost.
const passesToRecover = 3

// operatorProcess is `machine-config-operator start` in one cluster.
//
// A pass takes seconds, and any change to a node starts one. So the clock holds
// only until the operator has read new inputs, and until its status fits the pools.
// Only a step waits for the last pass to end.
type operatorProcess struct {
	program
	version string
	// poolsCounted is closed once the controller has first caught up.
	poolsCounted chan struct{}
	caughtUp     func()

	// outcome is the state of the pools, and whether the status says that all is well.
	inputs, outcome, anything change
}

func (o *operator) Deploy(_ context.Context, cluster *component.Cluster) error {
	p := &operatorProcess{version: cluster.Profile.Payload.Version, poolsCounted: make(chan struct{})}
	p.caughtUp = sync.OnceFunc(func() { close(p.poolsCounted) })
	cluster.Track(p)
	if err := p.deploy(o.from, o.build, cluster); err != nil {
		return err
	}
	return cluster.Schedule(func() ([]mco.Controller, error) {
		return []mco.Controller{cloudConfigController(cluster.Client), installFinisher(cluster.Client)}, nil
	})
}

func (o *operatorProcess) keepRunning(ctx context.Context, objects mco.Objects) error {
	if needed, err := o.needsLaunch(objects); !needed {
		return err
	}
	images := o.from.payload.images(objects)
	if o.process == nil {
		o.reportWorkloads()
		if err := errors.Join(o.reachRegistry(o.from.registry, o.registrySigner, objects), o.install(ctx, images)); err != nil {
			return err
		}
	}
	o.inputs, o.outcome = change{}, change{}
	args := []string{"--images-json", "images.json"}
	if strings.Contains(o.build.startHelp, "--operator-image") {
		args = append(args, "--operator-image", images["machine-config-operator"])
	}
	container, err := o.container(ctx, args...)
	if err = cmp.Or(err, o.breakLock(ctx, "machine-config")); err != nil {
		return err
	}
	return o.launch(ctx, synclog.Operator(), objects, container)
}

// install gives the operator its images, its rights and its Deployment, from the build's payload if the folder has that.
func (o *operatorProcess) install(ctx context.Context, images map[string]string) error {
	if o.from.payload.files != nil {
		if err := o.applyPayload(ctx, images); err != nil {
			return err
		}
		return o.followWorkload(ctx, "deployments", &appsv1.Deployment{})
	}
	data, err := imagesJSON(o.version, images)
	// Its admission policies know it by name.
	return errors.Join(err, o.write(manifest.File{Name: "images.json", Data: data}), o.actAs(func(user *clientcmdapi.AuthInfo) {
		user.Impersonate, user.ImpersonateGroups = "system:serviceaccount:"+mco.Namespace+":machine-config-operator", []string{"system:masters"}
	}))
}

func (o *operatorProcess) Quiesce(ctx context.Context, cache component.Watch) (news bool, err error) {
	defer o.flushLog()
	for began := time.Now(); ; {
		objects := cache.Objects()
		if err := o.keepRunning(ctx, objects); err != nil {
			return false, err
		}
		o.observe(objects, cache.ForeignWrites(), time.Now())
		// The operator waits for the controller, whose turn is next.
		if len(backlogOf(objects).pending) > 0 {
			return false, nil
		}
		if configured(objects) {
			o.caughtUp()
		}
		pending := o.outstanding(objects, cache.UntilIdle(), time.Now())
		if pending == "" {
			return false, nil
		}
		if time.Since(began) > o.from.patience() {
			return false, o.stalled(!configured(objects), pending)
		}
		if news, err := o.await(ctx, cache, time.Now().Add(synclog.Skew)); news || err != nil {
			return news, err
		}
	}
}

// outstanding says what the operator has yet to do, or is empty.
func (o *operatorProcess) outstanding(objects mco.Objects, untilIdle bool, now time.Time) string {
	o.log.Lock()
	defer o.log.Unlock()
	passes := o.log.tracker
	if awaited := passes.Awaited(); awaited != "" {
		return "it has not logged `" + awaited + "`"
	}
	status, pools := statusOf(objects), poolStateOf(objects)
	// While it waits for pools, for up to ten minutes a master, it reads nothing and reports only in lastSyncError.
	waiting := passes.Running() && status.lastSyncError != "" && pools != poolsDone
	// Any change starts a pass at once, so with none under way it has seen them all.
	idleSince := func(at time.Time) bool {
		return !passes.Running() && now.After(synclog.Later(at.Add(synclog.Lag), passes.QuietAt()))
	}
	if began, ended := passes.SyncsSince(o.inputs.at); ended > 0 || idleSince(o.inputs.at) || waiting && began > 0 {
		o.inputs.answered = true
	}
	_, tries := passes.SyncsSince(o.outcome.at)
	_, passesSince := passes.SyncsSince(o.anything.at)
	switch {
	case waiting:
		return ""
	case !o.inputs.answered:
		return "it has not finished a pass since its inputs changed"
	case untilIdle && pools == poolsDone && !idleSince(o.anything.at) && passesSince < passesToRecover:
		return "its pass has not ended"
	case pools == poolsUpdating && configured(objects), pools == poolsDone && status.healthy:
		return ""
	case tries >= passesToRecover, idleSince(o.outcome.at):
		return ""
	}
	return "its status does not yet fit the pools"
}

// configured reports whether the operator has written the ControllerConfig. No pool can finish before that.
func configured(objects mco.Objects) bool {
	return mco.Find[*mcfgv1.ControllerConfig](objects, mco.ControllerConfigName) != nil
}

func (o *operatorProcess) observe(objects mco.Objects, foreignWrites int, now time.Time) {
	var inputs, anything strings.Builder
	fmt.Fprintln(io.MultiWriter(&inputs, &anything), foreignWrites)
	for _, object := range objects {
		switch object.(type) {
		case *configv1.ClusterOperator:
			continue
		case *corev1.ConfigMap, *corev1.Secret:
			inputs.WriteString(object.GetResourceVersion())
		default:
			if mco.KindOf(object).GVK.Group == configv1.GroupName {
				inputs.WriteString(object.GetResourceVersion())
			}
		}
		anything.WriteString(object.GetResourceVersion())
	}
	o.inputs.note(inputs.String(), now)
	o.anything.note(anything.String(), now)
	// A pass can fail at any time on a write that it lost, so each new failure gets its passes to recover too.
	o.outcome.note(fmt.Sprint(poolStateOf(objects), statusOf(objects).healthy), now)
}

// poolState is what the pools mean for the operator's last task.
type poolState string

const (
	poolsDone     poolState = "done"
	poolsUpdating poolState = "a required pool is updating"
	poolsDegraded poolState = "a pool is degraded"
)

func poolStateOf(objects mco.Objects) poolState {
	state := poolsDone
	for _, pool := range mco.All[*mcfgv1.MachineConfigPool](objects) {
		if mco.PoolIs(pool, mcfgv1.MachineConfigPoolDegraded) {
			return poolsDegraded
		}
		if _, required := pool.Labels[mco.RequiredForUpgradeLabel]; required && !mco.PoolIs(pool, mcfgv1.MachineConfigPoolUpdated) {
			state = poolsUpdating
		}
	}
	return state
}

type operatorStatus struct {
	healthy       bool
	lastSyncError string
}

func statusOf(objects mco.Objects) operatorStatus {
	operator := mco.Find[*configv1.ClusterOperator](objects, mco.ClusterOperatorName)
	if operator == nil {
		return operatorStatus{}
	}
	var extension struct{ LastSyncError string }
	_ = json.Unmarshal(operator.Status.Extension.Raw, &extension) // it is empty at first
	has := func(kind configv1.ClusterStatusConditionType, status configv1.ConditionStatus) bool {
		return slices.ContainsFunc(operator.Status.Conditions, func(c configv1.ClusterOperatorStatusCondition) bool {
			return c.Type == kind && c.Status == status
		})
	}
	healthy := has(configv1.OperatorAvailable, configv1.ConditionTrue) && has(configv1.OperatorDegraded, configv1.ConditionFalse)
	return operatorStatus{healthy && extension.LastSyncError == "", extension.LastSyncError}
}
