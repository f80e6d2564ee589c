package upstream

import (
	"context"
	"errors"
	"fmt"

	configv1 "github.com/openshift/api/config/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/internal/mco"
)

// A real operator needs three things that the model's does without: the status of
// its workloads, the end of the install, and the config operator's copy of the cloud config.

// reportWorkloads says of each Deployment and DaemonSet that it has rolled out.
func (o *operatorProcess) reportWorkloads() {
	for resource, example := range map[string]runtime.Object{"deployments": &appsv1.Deployment{}, "daemonsets": &appsv1.DaemonSet{}} {
		o.onChange(resource, example, fields.Everything(), func(ctx context.Context, changed any) {
			workload, ok := changed.(client.Object)
			if !ok {
				return
			}
			// The operator next waits ten minutes for each master that its pool has counted. In a cluster
			// the count is there long before the server's pods. Without it, the wait would fail at once.
			if workload.GetName() == binaryName(component.ServerName) {
				select {
				case <-o.poolsCounted:
				case <-ctx.Done():
				}
			}
			status := fmt.Appendf(nil, `{"status": {"observedGeneration": %d}}`, workload.GetGeneration())
			// If this fails, the operator stalls and says on which workload.
			o.api.AppsV1().RESTClient().Patch(types.MergePatchType).Namespace(mco.Namespace).Resource(resource).Name(workload.GetName()).
				SubResource("status").Body(status).Do(ctx)
		})
	}
}

// installFinisher creates what a finished install has, once the operator is available. Until then
// the operator keeps to the installer's kube CA, and merges no pull secrets.
func installFinisher(c client.Client) mco.Controller {
	watch := func(_ context.Context, before, after client.Object) []reconcile.Request {
		if after != nil && statusOf(mco.Objects{after}).healthy && (before == nil || !statusOf(mco.Objects{before}).healthy) {
			return []reconcile.Request{{NamespacedName: client.ObjectKeyFromObject(after)}}
		}
		return nil
	}
	sync := func(ctx context.Context, _ reconcile.Request) (done reconcile.Result, err error) {
		for _, object := range []client.Object{
			&configv1.ClusterOperator{ObjectMeta: metav1.ObjectMeta{Name: "image-registry"}},
			&corev1.Secret{ObjectMeta: metav1.ObjectMeta{
				Namespace: "openshift-kube-apiserver-operator", Name: "kube-apiserver-to-kubelet-signer",
				Annotations: map[string]string{"auth.openshift.io/certificate-not-after": "2049-01-01T00:00:00Z"},
			}},
			mco.BootstrapDone.With(map[string]string{"status": "complete"}),
		} {
			err = errors.Join(err, client.IgnoreAlreadyExists(c.Create(ctx, object)))
		}
		return done, err
	}
	return mco.Controller{Name: "installer", Watch: watch, Reconciler: reconcile.Func(sync)}
}

// generatedCloudConfig returns what the config operator makes of the user's cloud config, or nil if there is none.
func generatedCloudConfig(objects mco.Objects) *corev1.ConfigMap {
	infra := mco.Find[*configv1.Infrastructure](objects, mco.Singleton)
	if infra == nil {
		return nil
	}
	source := mco.FindIn[*corev1.ConfigMap](objects, mco.ConfigNamespace, infra.Spec.CloudConfig.Name)
	if source == nil {
		return nil
	}
	generated := mco.GeneratedCloudConfig.With(map[string]string{mco.CloudConfigKey: source.Data[infra.Spec.CloudConfig.Key]})
	if bundle := source.Data[mco.CloudCAKey]; bundle != "" {
		generated.Data[mco.CloudCAKey] = bundle
	}
	return generated
}

func cloudConfigController(c client.Client) mco.Controller {
	watch := func(_ context.Context, _, after client.Object) []reconcile.Request {
		if _, isInfra := after.(*configv1.Infrastructure); isInfra || after != nil && after.GetNamespace() == mco.ConfigNamespace {
			return []reconcile.Request{{NamespacedName: client.ObjectKey{Name: mco.Singleton}}}
		}
		return nil
	}
	sync := func(ctx context.Context, request reconcile.Request) (done reconcile.Result, err error) {
		infra, source := &configv1.Infrastructure{}, &corev1.ConfigMap{}
		if err = c.Get(ctx, request.NamespacedName, infra); err == nil {
			err = c.Get(ctx, client.ObjectKey{Namespace: mco.ConfigNamespace, Name: infra.Spec.CloudConfig.Name}, source)
		}
		if err != nil {
			return done, client.IgnoreNotFound(err)
		}
		wanted := generatedCloudConfig(mco.Objects{infra, source})
		stored := wanted.DeepCopy()
		_, err = controllerutil.CreateOrUpdate(ctx, c, stored, func() error { stored.Data = wanted.Data; return nil })
		return done, err
	}
	return mco.Controller{Name: "cloud-config", Watch: watch, Reconciler: reconcile.Func(sync)}
}
