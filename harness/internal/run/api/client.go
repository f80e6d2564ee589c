package api

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/mcosim/mcosim/internal/mco"
)

// Client returns the client through which components use the cache.
func (c *Cache) Client() client.Client { return cachedClient{c} }

type cachedClient struct{ *Cache }

func kindOf(object runtime.Object) (*mco.Kind, error) {
	if kind := mco.KindOf(object); kind != nil {
		return kind, nil
	}
	return nil, unsupported(fmt.Sprintf("%T", object))
}

func (c cachedClient) Get(_ context.Context, key client.ObjectKey, into client.Object, opts ...client.GetOption) error {
	kind, err := kindOf(into)
	if err != nil {
		return err
	}
	stored := c.Lookup(mco.Ref{Kind: kind, ObjectKey: key})
	if stored == nil {
		return apierrors.NewNotFound(kind.Resource(), key.Name)
	}
	if !ptr.Deref(new(client.GetOptions).ApplyOptions(opts).UnsafeDisableDeepCopy, false) {
		stored = mco.Copy(stored)
	}
	assign(into, stored)
	return nil
}

func (c cachedClient) List(_ context.Context, list client.ObjectList, opts ...client.ListOption) error {
	kind, err := kindOf(list)
	if err != nil {
		return err
	}
	options := new(client.ListOptions).ApplyOptions(opts)
	var items []runtime.Object
	for _, object := range c.ObjectsOf(kind) {
		if !selected(object, options) {
			continue
		}
		if !ptr.Deref(options.UnsafeDisableDeepCopy, false) {
			object = mco.Copy(object)
		}
		items = append(items, object)
	}
	return meta.SetList(list, items)
}

func selected(object client.Object, options *client.ListOptions) bool {
	if options.Namespace != "" && options.Namespace != object.GetNamespace() {
		return false
	}
	if options.LabelSelector != nil && !options.LabelSelector.Matches(labels.Set(object.GetLabels())) {
		return false
	}
	if options.FieldSelector == nil {
		return true
	}
	selectable := fields.Set{"metadata.name": object.GetName()}
	if pod, ok := object.(*corev1.Pod); ok {
		selectable["spec.nodeName"] = pod.Spec.NodeName
	}
	return options.FieldSelector.Matches(selectable)
}

// write sends one write to the server and caches what it stored.
func (c cachedClient) write(object client.Object, send func() error) error {
	if _, err := kindOf(object); err != nil {
		return err
	}
	if err := send(); err != nil {
		return c.noteFailure(err)
	}
	c.put(mco.Copy(object))
	if stored := c.Lookup(mco.RefOf(object)); stored != nil {
		object.SetCreationTimestamp(stored.GetCreationTimestamp())
	}
	return nil
}

// erase sends one deletion to the server and forgets the object.
func (c cachedClient) erase(object client.Object, send func() error) error {
	if _, err := kindOf(object); err != nil {
		return err
	}
	ref := mco.RefOf(object)
	if err := send(); err != nil {
		return c.noteFailure(err)
	}
	if stored := c.Lookup(ref); stored != nil {
		c.remove(ref, stored.GetUID())
	}
	return nil
}

func (c cachedClient) Create(ctx context.Context, object client.Object, _ ...client.CreateOption) error {
	return c.write(object, func() error { return c.server.Create(ctx, object) })
}

func (c cachedClient) Update(ctx context.Context, object client.Object, _ ...client.UpdateOption) error {
	return c.SubResource(string(Main)).Update(ctx, object)
}

func (c cachedClient) Patch(ctx context.Context, object client.Object, patch client.Patch, _ ...client.PatchOption) error {
	return c.SubResource(string(Main)).Patch(ctx, object, patch)
}

func (c cachedClient) Delete(ctx context.Context, object client.Object, _ ...client.DeleteOption) error {
	return c.erase(object, func() error { return c.server.Delete(ctx, object) })
}

func (cachedClient) DeleteAllOf(context.Context, client.Object, ...client.DeleteAllOfOption) error {
	return unsupported("deleting a collection")
}

func (cachedClient) Apply(context.Context, runtime.ApplyConfiguration, ...client.ApplyOption) error {
	return unsupported("server-side apply")
}

func (c cachedClient) Status() client.SubResourceWriter { return c.SubResource(string(Status)) }

func (c cachedClient) SubResource(name string) client.SubResourceClient {
	return partClient{c, Part(name)}
}

func (cachedClient) Scheme() *runtime.Scheme { return mco.Scheme() }

func (cachedClient) RESTMapper() meta.RESTMapper { return mco.RESTMapper() }

func (cachedClient) GroupVersionKindFor(object runtime.Object) (schema.GroupVersionKind, error) {
	return apiutil.GVKForObject(object, mco.Scheme())
}

func (c cachedClient) IsObjectNamespaced(object runtime.Object) (bool, error) {
	return apiutil.IsObjectNamespaced(object, c.Scheme(), c.RESTMapper())
}

// partClient writes one part of an object, or evicts a Pod.
type partClient struct {
	cached cachedClient
	part   Part
}

func (p partClient) Update(ctx context.Context, object client.Object, _ ...client.SubResourceUpdateOption) error {
	return p.cached.write(object, func() error { return p.cached.server.Update(ctx, object, p.part) })
}

func (p partClient) Patch(ctx context.Context, object client.Object, patch client.Patch, _ ...client.SubResourcePatchOption) error {
	if patch.Type() != types.MergePatchType {
		return unsupported(string(patch.Type()))
	}
	data, err := patch.Data(object)
	if err != nil {
		return err
	}
	return p.cached.write(object, func() error { return p.cached.server.Patch(ctx, object, data, p.part) })
}

func (p partClient) Create(ctx context.Context, pod, eviction client.Object, _ ...client.SubResourceCreateOption) error {
	if p.part != "eviction" {
		return unsupported("creating a " + string(p.part))
	}
	return p.cached.erase(pod, func() error { return p.cached.server.Evict(ctx, pod, eviction) })
}

func (p partClient) Get(context.Context, client.Object, client.Object, ...client.SubResourceGetOption) error {
	return unsupported("reading a subresource")
}

func (partClient) Apply(context.Context, runtime.ApplyConfiguration, ...client.SubResourceApplyOption) error {
	return unsupported("server-side apply")
}
