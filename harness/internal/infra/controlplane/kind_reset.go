package controlplane

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
)

func (p *kindPlane) Reset(ctx context.Context) error {
	var group errgroup.Group
	for _, kind := range p.kinds {
		group.Go(func() error { return p.empty(ctx, kind) })
	}
	group.Go(func() error {
		// A real controller leaves its leader's lease.
		return p.core.CoordinationV1().Leases(mco.Namespace).DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{})
	})
	return exit.Environment.Wrap(group.Wait())
}

func (p *kindPlane) empty(ctx context.Context, kind *mco.Kind) error {
	resource := p.metadata.Resource(kind.GVK.GroupVersion().WithResource(kind.Plural))
	for pass := 1; ; pass++ {
		list, err := resource.List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		made := slices.DeleteFunc(list.Items, func(object metav1.PartialObjectMetadata) bool { return !madeByCase(kind, &object) })
		if len(made) == 0 {
			return nil
		}
		if pass == 3 {
			return fmt.Errorf("something is still writing: %s %s", kind.Name(), made[0].Name)
		}
		for _, object := range made {
			if err := client.IgnoreNotFound(forceDelete(ctx, resource.Namespace(object.Namespace), &object)); err != nil {
				return err
			}
		}
	}
}

func madeByCase(kind *mco.Kind, object metav1.Object) bool {
	// Kubernetes puts its root CA in every namespace.
	inOurNamespace := strings.HasPrefix(object.GetNamespace(), "openshift-") && object.GetName() != "kube-root-ca.crt"
	return kind.Custom() || inOurNamespace || object.GetLabels()[mco.CaseLabel] == "true"
}

// forceDelete waits neither for a kubelet nor for a finalizer's controller.
func forceDelete(ctx context.Context, resource metadata.ResourceInterface, object metav1.Object) error {
	if len(object.GetFinalizers()) > 0 {
		patch := []byte(`{"metadata":{"finalizers":null}}`)
		if _, err := resource.Patch(ctx, object.GetName(), types.MergePatchType, patch, metav1.PatchOptions{}); err != nil {
			return err
		}
	}
	return resource.Delete(ctx, object.GetName(), *metav1.NewDeleteOptions(0))
}
