package controlplane

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"path"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/wait"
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
	awaitKind := func(kind *mco.Kind) error {
		return await(ctx, probeInterval, func() error { return get(ctx, client, config.Host+collectionPath(kind)) })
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

func collectionPath(kind *mco.Kind) string {
	if kind.GVK.Group == "" {
		return path.Join("/api", kind.GVK.Version, kind.Plural)
	}
	return path.Join("/apis", kind.GVK.Group, kind.GVK.Version, kind.Plural)
}

func get(ctx context.Context, client *http.Client, url string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("GET %s: %s", url, response.Status)
	}
	return err
}
