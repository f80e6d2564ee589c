package upstream

import (
	"context"
	"fmt"
	"sync"

	configv1 "github.com/openshift/api/config/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/mcosim/mcosim/internal/mco"
)

// A real operator waits for two things that the model's does without: the
// status of its workloads, and the config operator's copy of the cloud config.

// reportWorkloads says of each Deployment and DaemonSet that it has rolled out, until stop is called.
func reportWorkloads(apps rest.Interface) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var informers sync.WaitGroup
	for resource, example := range map[string]runtime.Object{"deployments": &appsv1.Deployment{}, "daemonsets": &appsv1.DaemonSet{}} {
		report := func(changed any) {
			if workload, ok := changed.(client.Object); ok {
				status := fmt.Appendf(nil, `{"status": {"observedGeneration": %d}}`, workload.GetGeneration())
				// If this fails, the operator stalls and says on which workload.
				apps.Patch(types.MergePatchType).Namespace(mco.Namespace).Resource(resource).Name(workload.GetName()).
					SubResource("status").Body(status).Do(ctx)
			}
		}
		_, informer := toolscache.NewInformerWithOptions(toolscache.InformerOptions{
			ListerWatcher: toolscache.NewListWatchFromClient(apps, resource, mco.Namespace, fields.Everything()),
			ObjectType:    example,
			Handler:       toolscache.ResourceEventHandlerFuncs{AddFunc: report, UpdateFunc: func(_, after any) { report(after) }},
		})
		informers.Go(func() { informer.RunWithContext(ctx) })
	}
	return func() { cancel(); informers.Wait() }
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
