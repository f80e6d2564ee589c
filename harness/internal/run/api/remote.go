package api

import (
	"context"
	"net/http"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/mcosim/mcosim/internal/mco"
)

// Remote is a real API server.
type Remote struct {
	client client.WithWatch
	http   *http.Client
}

// Dial returns the server at config. It makes no request.
func Dial(config *rest.Config) (Remote, error) {
	config = rest.CopyConfig(config)
	config.WarningHandler = rest.NoWarnings{}
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return Remote{}, err
	}
	c, err := client.NewWithWatch(config, client.Options{
		HTTPClient: httpClient, Scheme: mco.Scheme(), Mapper: mco.RESTMapper(), Log: logr.New(log.NullLogSink{}),
	})
	return Remote{c, httpClient}, err
}

// Close drops the connections.
func (r Remote) Close() error {
	utilnet.CloseIdleConnectionsFor(r.http.Transport)
	return nil
}

func markAsOurs(object client.Object) {
	if !mco.KindOf(object).Custom() {
		object.SetLabels(labels.Merge(object.GetLabels(), labels.Set{mco.CaseLabel: "true"}))
	}
}

// belongsToCase also admits what a user adds to the cluster's configuration by hand, and a real operator's DaemonSets.
func belongsToCase(object client.Object) bool {
	if _, isDaemonSet := object.(*appsv1.DaemonSet); isDaemonSet && object.GetNamespace() == mco.Namespace {
		return true
	}
	return mco.KindOf(object).Custom() || object.GetLabels()[mco.CaseLabel] != "" || object.GetNamespace() == mco.ConfigNamespace
}

// Create implements Server.
func (r Remote) Create(ctx context.Context, object client.Object) error {
	markAsOurs(object)
	return r.client.Create(ctx, object)
}

// Update implements Server.
func (r Remote) Update(ctx context.Context, object client.Object, part Part) error {
	markAsOurs(object)
	if part == Status {
		return r.client.Status().Update(ctx, object)
	}
	return r.client.Update(ctx, object)
}

// Patch implements Server.
func (r Remote) Patch(ctx context.Context, object client.Object, mergePatch []byte, part Part) error {
	patch := client.RawPatch(types.MergePatchType, mergePatch)
	if part == Status {
		return r.client.Status().Patch(ctx, object, patch)
	}
	return r.client.Patch(ctx, object, patch)
}

// Delete implements Server. There is no grace period, since no kubelet would end it.
func (r Remote) Delete(ctx context.Context, object client.Object) error {
	return r.client.Delete(ctx, object, client.GracePeriodSeconds(0))
}

// Evict implements Server.
func (r Remote) Evict(ctx context.Context, pod, eviction client.Object) error {
	return r.client.SubResource("eviction").Create(ctx, pod, eviction)
}
