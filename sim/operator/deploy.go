package operator

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/render"
)

const templatesTimeout = 5 * time.Minute

// applyPools creates the built-in pools. A pool that exists gains the labels
// and the selectors of this release, and keeps the rest of its spec.
func (o *operator) applyPools(ctx context.Context) error {
	pools, err := listPools(ctx, o.Client)
	if err != nil {
		return err
	}
	for _, wanted := range render.Pools(o.profile) {
		if stored := mco.Named(pools, wanted.Name); stored == nil {
			err = o.Client.Create(ctx, wanted.DeepCopy())
		} else {
			updated := stored.DeepCopy()
			updated.Labels = labels.Merge(updated.Labels, wanted.Labels)
			updated.Spec.MachineConfigSelector, updated.Spec.NodeSelector = wanted.Spec.MachineConfigSelector, wanted.Spec.NodeSelector
			if !mco.Equal(updated, stored) {
				err = o.Client.Patch(ctx, updated, client.MergeFrom(stored))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// applyDaemon deploys the daemon. Its pods select no node, since a fake machine
// starts the daemon itself and kind's one real node must not.
func (o *operator) applyDaemon(ctx context.Context) error {
	daemon := &appsv1.DaemonSet{ObjectMeta: metav1.ObjectMeta{Namespace: mco.Namespace, Name: mco.DaemonName}}
	if err := o.Client.Get(ctx, client.ObjectKeyFromObject(daemon), daemon); client.IgnoreNotFound(err) != nil {
		return err
	}
	pod := &daemon.Spec.Template
	if len(pod.Spec.Containers) > 0 && pod.Spec.Containers[0].Image == o.daemonImage {
		return nil
	}
	pod.Labels = map[string]string{"k8s-app": mco.DaemonName}
	pod.Spec.NodeSelector = map[string]string{"mcosim.dev/no-node": ""}
	pod.Spec.Containers = []corev1.Container{{Name: mco.DaemonName, Image: o.daemonImage}}
	daemon.Spec.Selector = &metav1.LabelSelector{MatchLabels: pod.Labels}
	if daemon.ResourceVersion == "" {
		return o.Client.Create(ctx, daemon)
	}
	return o.Client.Update(ctx, daemon)
}

// applyControllerConfig stores the ControllerConfig and waits for its templates.
func (o *operator) applyControllerConfig(ctx context.Context, wanted *mcfgv1.ControllerConfig) error {
	cc, err := lookup[mcfgv1.ControllerConfig](ctx, o.Client, wanted.Name)
	if err != nil {
		return err
	}
	if cc == nil {
		cc = wanted.DeepCopy()
		err = o.Client.Create(ctx, cc)
	} else {
		err = o.updateControllerConfig(ctx, cc, wanted)
	}
	if err != nil {
		return err
	}
	if err := templatesCompleted(cc); err != nil {
		return &waitError{"waitForControllerConfigToBeCompleted", templatesTimeout, fmt.Errorf("controllerconfig is not completed: %w", err)}
	}
	return nil
}

func (o *operator) updateControllerConfig(ctx context.Context, cc, wanted *mcfgv1.ControllerConfig) error {
	spec := wanted.Spec
	for _, field := range o.profile.Operator.Sync.NotUpdated {
		if err := copyField(&spec, &cc.Spec, field); err != nil {
			return err
		}
	}
	if includes(cc.Annotations, wanted.Annotations) && mco.Equal(&cc.Spec, &spec) {
		return nil
	}
	cc.Annotations = labels.Merge(cc.Annotations, wanted.Annotations)
	spec.DeepCopyInto(&cc.Spec)
	return o.Client.Update(ctx, cc)
}

func copyField(to, from *mcfgv1.ControllerConfigSpec, name release.ControllerConfigField) error {
	source := reflect.ValueOf(from).Elem()
	for i := range source.NumField() {
		if tag, _, _ := strings.Cut(source.Type().Field(i).Tag.Get("json"), ","); tag == string(name) {
			reflect.ValueOf(to).Elem().Field(i).Set(source.Field(i))
			return nil
		}
	}
	return fmt.Errorf("release value operator.sync.notUpdated: a ControllerConfig has no field %q", name)
}

// includes reports whether every entry of some is in all.
func includes(all, some map[string]string) bool {
	for key, value := range some {
		if found, ok := all[key]; !ok || found != value {
			return false
		}
	}
	return true
}
