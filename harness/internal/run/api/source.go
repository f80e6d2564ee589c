package api

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/mco"
)

// Source lists and watches one kind.
type Source struct {
	Kind     *mco.Kind
	Resource schema.GroupVersionResource
	list     func(context.Context) (client.ObjectList, error)
	watch    func(context.Context, metav1.ListOptions) (watch.Interface, error)
}

// Sources returns one for each of the model's kinds.
func (r Remote) Sources() (sources []Source) {
	for _, kind := range mco.Kinds() {
		sources = append(sources, Source{
			Kind: kind, Resource: kind.GVK.GroupVersion().WithResource(kind.Plural),
			list: func(ctx context.Context) (client.ObjectList, error) {
				list := kind.NewList()
				return list, r.reader.List(ctx, list)
			},
			watch: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
				return r.reader.Watch(ctx, kind.NewList(), &client.ListOptions{Raw: &options})
			},
		})
	}
	return sources
}

// ForeignSources asks the server for the kinds that the model lacks, and returns a source for each by name.
func (r Remote) ForeignSources() (map[string]Source, error) {
	groups, err := discovery.ServerPreferredResources(r.discovery)
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, err
	}
	sources := map[string]Source{}
	// If two groups have a kind, as with Event, the first stays.
	for _, group := range slices.Backward(discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "watch"}}, groups)) {
		for _, served := range group.APIResources {
			gvk := schema.FromAPIVersionAndKind(group.GroupVersion, served.Kind)
			if mco.KindFor(gvk.GroupKind()) == nil {
				kind := mco.ForeignKind(gvk, served.Namespaced)
				sources[kind.Name()] = r.foreignSource(kind, gvk.GroupVersion().WithResource(served.Name))
			}
		}
	}
	return sources, nil
}

func (r Remote) foreignSource(kind *mco.Kind, resource schema.GroupVersionResource) Source {
	list := func(ctx context.Context) (client.ObjectList, error) {
		list, err := r.Dynamic.Resource(resource).List(ctx, metav1.ListOptions{})
		// Another feature set may lack the CRD.
		return cmp.Or(list, &unstructured.UnstructuredList{}), client.IgnoreNotFound(err)
	}
	return Source{Kind: kind, Resource: resource, list: list, watch: r.Dynamic.Resource(resource).Watch}
}

// listing is a whole kind at one moment.
type listing struct {
	client.ObjectList
	kind *mco.Kind
}

func listAll(ctx context.Context, sources []Source) ([]listing, error) {
	listings := make([]listing, len(sources))
	group, ctx := errgroup.WithContext(ctx)
	for i, source := range sources {
		group.Go(func() error {
			list, err := source.list(ctx)
			listings[i] = listing{list, source.Kind}
			return err
		})
	}
	return listings, group.Wait()
}

// ResourceOf returns where the server has a kind that the cache follows.
func (c *Cache) ResourceOf(kind *mco.Kind) schema.GroupVersionResource {
	return c.followed[slices.IndexFunc(c.followed, func(source Source) bool { return source.Kind == kind })].Resource
}
