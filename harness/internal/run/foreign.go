package run

import (
	"context"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
)

// apply carries out the step of that name.
func (c *Cluster) apply(ctx context.Context, objects []scenario.Object) error {
	for _, object := range objects {
		if err := c.create(ctx, object.Object); err != nil {
			return err
		}
	}
	return nil
}

// create gives the cluster an object, or replaces the one of that name.
func (c *Cluster) create(ctx context.Context, object client.Object) error {
	foreign, isForeign := object.(*unstructured.Unstructured)
	if !isForeign {
		return c.cache.Put(ctx, object)
	}
	c.recorder.logf("Passing on %s as it is; no part of the model reads that kind", mco.RefOf(object))
	if c.env.ServeKind == nil {
		return nil
	}
	c.pacer.foreignWrites++
	if err := c.createForeign(ctx, foreign); err != nil {
		return err
	}
	return c.followForeign(ctx)
}

// createForeign goes past the cache, which writes only the model's kinds.
func (c *Cluster) createForeign(ctx context.Context, object *unstructured.Unstructured) error {
	kind := mco.KindOf(object)
	builtIn := !strings.Contains(kind.GVK.Group, ".") || strings.HasSuffix(kind.GVK.Group, ".k8s.io")
	if !builtIn {
		if err := c.env.ServeKind(ctx, c.env.APIServer.Config(), kind); err != nil {
			return err
		}
	}
	resource := c.foreign.remote.Dynamic.Resource(kind.GVK.GroupVersion().WithResource(kind.Plural)).Namespace(object.GetNamespace())
	c.cleanups = append(c.cleanups, func() error {
		if kind.GVK.Kind == "Namespace" {
			return nil // it may be one that every case needs
		}
		// The controller that would lift a finalizer has stopped by now.
		ctx, release := context.WithoutCancel(ctx), []byte(`{"metadata": {"finalizers": null}}`)
		if _, err := resource.Patch(ctx, object.GetName(), types.MergePatchType, release, metav1.PatchOptions{}); err != nil {
			return client.IgnoreNotFound(err)
		}
		return client.IgnoreNotFound(resource.Delete(ctx, object.GetName(), metav1.DeleteOptions{}))
	})
	options := metav1.ApplyOptions{FieldManager: "mcosim", Force: true}
	if builtIn {
		_, err := resource.Get(ctx, object.GetName(), metav1.GetOptions{})
		c.foreign.edited = c.foreign.edited || err == nil
	}
	_, err := resource.Apply(ctx, object.GetName(), object, options)
	if err == nil && object.Object["status"] != nil {
		_, err = resource.ApplyStatus(ctx, object.GetName(), object, options)
	}
	if builtIn && apierrors.IsNotFound(err) {
		c.recorder.logf("This API server does not serve %s", kind.Resource())
		return nil
	}
	return err
}
