package kubelet

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/mcosim/mcosim/internal/mco"
)

// MachineSets is a kind that the API server has to serve.
var MachineSets = &mco.Kind{
	GVK:    schema.GroupVersionKind{Group: "machine.openshift.io", Version: "v1beta1", Kind: "MachineSet"},
	Plural: "machinesets", Namespaced: true, HasStatus: true,
}

// followMachineSet lets users scale the workers. The set is in the default namespace:
// in the machine API's own, a real controller would try to update its boot image, and degrade.
func (k *Kubelet) followMachineSet(ctx context.Context, config *rest.Config) error {
	api, err := dynamic.NewForConfig(config)
	if err != nil {
		return err
	}
	count, err := k.machines.ScaleWorkers(ctx, nil)
	if err != nil {
		return err
	}
	sets := api.Resource(MachineSets.GVK.GroupVersion().WithResource(MachineSets.Plural)).Namespace(metav1.NamespaceDefault)
	set := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"replicas": count}}}
	set.SetGroupVersionKind(MachineSets.GVK)
	set.SetName(mco.Worker)
	if _, err := sets.Create(ctx, set, metav1.CreateOptions{}); err != nil {
		return err
	}
	scale := func(changed any) {
		set, _ := changed.(*unstructured.Unstructured)
		if replicas, found, _ := unstructured.NestedInt64(set.Object, "spec", "replicas"); found && set.GetName() == mco.Worker {
			if count, err := k.machines.ScaleWorkers(ctx, &replicas); err == nil {
				status := fmt.Appendf(nil, `{"status": {"replicas": %d}}`, count)
				_, _ = sets.Patch(ctx, mco.Worker, types.MergePatchType, status, metav1.PatchOptions{}, "status") // only people read it
			}
		}
	}
	_, informer := toolscache.NewInformerWithOptions(toolscache.InformerOptions{
		ListerWatcher: &toolscache.ListWatch{
			ListWithContextFunc:  func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) { return sets.List(ctx, o) },
			WatchFuncWithContext: sets.Watch,
		},
		ObjectType: &unstructured.Unstructured{},
		Handler:    toolscache.ResourceEventHandlerFuncs{AddFunc: scale, UpdateFunc: func(_, after any) { scale(after) }},
	})
	k.running.Go(func() { informer.RunWithContext(ctx) })
	return nil
}
