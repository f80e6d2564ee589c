package controlplane

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/mcosim/mcosim/internal/mco"
)

const probeInterval = 10 * time.Millisecond

// await repeats try until it succeeds. It is for servers that have no way to
// announce that they are up.
func await(ctx context.Context, interval time.Duration, try func() error) (last error) {
	err := wait.PollUntilContextCancel(ctx, interval, true, func(context.Context) (bool, error) {
		last = try()
		return last == nil, nil
	})
	if err != nil {
		return fmt.Errorf("%w; the last attempt gave: %w", context.Cause(ctx), last)
	}
	return nil
}

// awaitKinds waits until every kind can be listed.
func awaitKinds(ctx context.Context, config *rest.Config, kinds []*mco.Kind) error {
	var resources []schema.GroupVersionResource
	for _, kind := range kinds {
		resources = append(resources, kind.GVK.GroupVersion().WithResource(kind.Plural))
	}
	return awaitLists(ctx, config, resources, listed)
}

func listed(err error) error { return err }

// awaitLists lists each resource until check accepts the outcome.
func awaitLists(ctx context.Context, config *rest.Config, resources []schema.GroupVersionResource, check func(error) error) error {
	client, err := rest.HTTPClientFor(config)
	if err != nil || len(resources) == 0 {
		return err
	}
	defer client.CloseIdleConnections()
	server, err := dynamic.NewForConfigAndClient(config, client)
	if err != nil {
		return err
	}
	awaitOne := func(resource schema.GroupVersionResource) error {
		return await(ctx, probeInterval, func() error {
			_, err := server.Resource(resource).List(ctx, metav1.ListOptions{})
			return check(err)
		})
	}
	if err := awaitOne(resources[0]); err != nil {
		return err
	}
	var group errgroup.Group
	for _, resource := range resources[1:] {
		group.Go(func() error { return awaitOne(resource) })
	}
	return group.Wait()
}
