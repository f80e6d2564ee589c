package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/go-logr/logr"
	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/mcosim/mcosim/internal/mco"
)

// Remote is a real API server.
type Remote struct {
	// Writes come one at a time, for which HTTP/1.1 is cheaper. Lists and watches come all at once.
	writer, reader connection
	// Dynamic reaches the kinds that the model lacks.
	Dynamic   dynamic.Interface
	discovery discovery.DiscoveryInterface
	// Schemas says that it validates custom kinds.
	Schemas bool
}

type connection struct {
	client.WithWatch
	http *http.Client
}

// Dial returns the server at config. It makes no request.
func Dial(config *rest.Config) (Remote, error) {
	writer, writerErr := connect(config, "http/1.1")
	reader, readerErr := connect(config)
	if err := cmp.Or(writerErr, readerErr); err != nil {
		return Remote{}, err
	}
	r := Remote{writer: writer, reader: reader}
	var dynamicErr, discoveryErr error
	r.Dynamic, dynamicErr = dynamic.NewForConfigAndClient(config, reader.http)
	r.discovery, discoveryErr = discovery.NewDiscoveryClientForConfigAndClient(config, reader.http)
	return r, cmp.Or(dynamicErr, discoveryErr)
}

func connect(config *rest.Config, protocols ...string) (c connection, err error) {
	config = rest.CopyConfig(config)
	config.WarningHandler, config.NextProtos = rest.NoWarnings{}, protocols
	if c.http, err = rest.HTTPClientFor(config); err != nil {
		return c, err
	}
	c.WithWatch, err = client.NewWithWatch(config, client.Options{
		HTTPClient: c.http, Scheme: mco.Scheme(), Mapper: mco.RESTMapper(), Log: logr.New(log.NullLogSink{}),
	})
	return c, err
}

// Close drops the connections.
func (r Remote) Close() error {
	utilnet.CloseIdleConnectionsFor(r.writer.http.Transport)
	utilnet.CloseIdleConnectionsFor(r.reader.http.Transport)
	return nil
}

func markAsOurs(object client.Object) {
	if !mco.KindOf(object).Custom() {
		object.SetLabels(labels.Merge(object.GetLabels(), labels.Set{mco.CaseLabel: "true"}))
	}
}

// belongsToCase also admits what a user adds to the cluster's configuration by hand, and a real operator's DaemonSets.
func belongsToCase(object client.Object) bool {
	if mco.KindOf(object).Foreign() {
		return false
	}
	if _, isDaemonSet := object.(*appsv1.DaemonSet); isDaemonSet && object.GetNamespace() == mco.Namespace {
		return true
	}
	return mco.KindOf(object).Custom() || object.GetLabels()[mco.CaseLabel] != "" || object.GetNamespace() == mco.ConfigNamespace
}

// Create implements Server.
func (r Remote) Create(ctx context.Context, object client.Object) error {
	markAsOurs(object)
	err := r.sendWhole(object, func(object client.Object) error { return r.writer.Create(ctx, object) })
	switch object.(type) {
	case *corev1.Node, *mcfgv1.MachineConfigPool, *configv1.ClusterOperator:
		if err == nil {
			return r.Patch(ctx, object, []byte(dropFieldManagers), Main)
		}
	}
	return err
}

// dropFieldManagers makes each later write of an object cheaper. A server
// stops tracking who wrote which field until someone applies the object.
const dropFieldManagers = `{"metadata": {"managedFields": [{}]}}`

// Update implements Server.
func (r Remote) Update(ctx context.Context, object client.Object, part Part) error {
	markAsOurs(object)
	return r.sendWhole(object, func(object client.Object) error {
		if part == Status {
			return r.writer.Status().Update(ctx, object)
		}
		return r.writer.Update(ctx, object)
	})
}

// Patch implements Server.
func (r Remote) Patch(ctx context.Context, object client.Object, mergePatch []byte, part Part) error {
	patch := client.RawPatch(types.MergePatchType, mergePatch)
	if part == Status {
		return r.writer.Status().Patch(ctx, object, patch)
	}
	return r.writer.Patch(ctx, object, patch)
}

// Delete implements Server. There is no grace period, since no kubelet would end it.
func (r Remote) Delete(ctx context.Context, object client.Object) error {
	return r.writer.Delete(ctx, object, client.GracePeriodSeconds(0))
}

// Evict implements Server.
func (r Remote) Evict(ctx context.Context, pod, eviction client.Object) error {
	return r.writer.SubResource("eviction").Create(ctx, pod, eviction)
}
