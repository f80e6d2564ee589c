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
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/mco"
)

// Source lists and watches one kind.
type Source struct {
	Kind *mco.Kind
	// Resource is set for a kind that the model lacks.
	Resource dynamic.NamespaceableResourceInterface
	list     func(context.Context) (client.ObjectList, error)
	watch    func(context.Context, metav1.ListOptions) (watch.Interface, error)
}

// Sources returns one for each of the model's kinds.
func (r Remote) Sources() (sources []Source) {
	for _, kind := range mco.Kinds() {
		sources = append(sources, Source{
			Kind: kind,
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
				sources[kind.Name()] = foreignSource(kind, r.Dynamic.Resource(gvk.GroupVersion().WithResource(served.Name)))
			}
		}
	}
	return sources, nil
}

func foreignSource(kind *mco.Kind, resource dynamic.NamespaceableResourceInterface) Source {
	list := func(ctx context.Context) (client.ObjectList, error) {
		list, err := resource.List(ctx, metav1.ListOptions{})
		// Another feature set may lack the CRD.
		return cmp.Or(list, &unstructured.UnstructuredList{}), client.IgnoreNotFound(err)
	}
	return Source{Kind: kind, Resource: resource, list: list, watch: resource.Watch}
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
