package run

import (
	"context"

	configv1 "github.com/openshift/api/config/v1"
	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/internal/mco"
)

// StrictServer is an APIServer that can refuse what a build's own cluster would, and tell its programs apart.
type StrictServer interface {
	// Define serves a build's CRDs with their schemas.
	Define(ctx context.Context, crds map[string]*apiextv1.CustomResourceDefinition) error
	// Denials yields the requests of real programs that RBAC or admission has refused.
	Denials() <-chan string
	// Audit passes each request of a real program to note, once it has ended. A nil note stops that.
	Audit(note func(mco.Request))
	// FlushAudit waits until every request that has ended has been passed on.
	FlushAudit(ctx context.Context) error
	// Intercept lets decide refuse the writes of a resource, until stop is called. decide returns nil to allow a write.
	Intercept(ctx context.Context, resource string, decide func(mco.Request) *metav1.Status) (stop func() error, err error)
}

// serveSchemas serves the build's CRDs for the feature set among objects.
func (c *Cluster) serveSchemas(ctx context.Context, objects mco.Objects) error {
	if c.strict == nil || c.env.Components.CRDs == nil {
		return nil
	}
	var set configv1.FeatureSet
	if gate := mco.Find[*configv1.FeatureGate](objects, mco.Singleton); gate != nil {
		set = gate.Spec.FeatureSet
	}
	return c.strict.Define(ctx, c.env.Components.CRDs(set))
}

// deployVersionOperator deploys what changes the CRDs with the feature set.
func (c *Cluster) deployVersionOperator(_ context.Context, cluster *component.Cluster) error {
	if c.env.Components.CRDs == nil {
		return nil
	}
	watch := func(_ context.Context, _, after client.Object) []reconcile.Request {
		if _, isGate := after.(*configv1.FeatureGate); isGate {
			return []reconcile.Request{{NamespacedName: client.ObjectKeyFromObject(after)}}
		}
		return nil
	}
	sync := reconcile.Func(func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
		return reconcile.Result{}, c.serveSchemas(ctx, c.cache.Objects())
	})
	return cluster.Schedule(func() ([]mco.Controller, error) {
		return []mco.Controller{{Name: "cluster-version", Watch: watch, Reconciler: sync}}, nil
	})
}

// untilDenied returns a context that ends when the API server denies a request of a real program.
func (c *Cluster) untilDenied(ctx context.Context) (context.Context, func()) {
	if c.strict == nil {
		return ctx, func() {}
	}
	select {
	case <-c.strict.Denials(): // of an earlier case
	default:
	}
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		select {
		case denial := <-c.strict.Denials():
			cancel(component.Denied(denial))
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}
