package controlplane

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return err
	}
	defer client.CloseIdleConnections()
	server, err := dynamic.NewForConfigAndClient(config, client)
	if err != nil {
		return err
	}
	awaitKind := func(kind *mco.Kind) error {
		return await(ctx, probeInterval, func() error {
			_, err := server.Resource(kind.GVK.GroupVersion().WithResource(kind.Plural)).List(ctx, metav1.ListOptions{})
			return err
		})
	}
	if err := awaitKind(kinds[0]); err != nil {
		return err
	}
	var group errgroup.Group
	for _, kind := range kinds[1:] {
		group.Go(func() error { return awaitKind(kind) })
	}
	return group.Wait()
}
