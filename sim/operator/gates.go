package operator

import (
	"context"

	configv1 "github.com/openshift/api/config/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/render"
)

// gateObserver is the part of the config operator that resolves the
// FeatureGate's spec into its status.
type gateObserver struct {
	mco.Env
	profile *release.Profile
}

// ConfigOperator returns the controller that writes the FeatureGate's status.
func ConfigOperator(env mco.Env, p *release.Profile) mco.Controller {
	return mco.Controller{Name: mco.ConfigOperator, Reconciler: &gateObserver{env, p}, Watch: watchGateSpec}
}

// watchGateSpec leaves a status alone until the spec changes: the one that a
// cluster was installed with is an input, and may differ from bootstrap's.
func watchGateSpec(_ context.Context, before, after client.Object) []reconcile.Request {
	gate, ok := after.(*configv1.FeatureGate)
	if !ok || gate.Name != mco.Singleton {
		return nil
	}
	old, existed := before.(*configv1.FeatureGate)
	if existed && mco.Equal(old.Spec, gate.Spec) || !existed && len(gate.Status.FeatureGates) > 0 {
		return nil
	}
	return request(gate.Name)
}

func (g *gateObserver) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	gate, err := lookup[configv1.FeatureGate](ctx, g.Client, req.Name)
	if gate == nil {
		return reconcile.Result{}, err
	}
	observed, err := render.ObservedGates(g.profile, gate.Spec)
	if err != nil || len(observed.FeatureGates) == 0 || mco.Equal(observed.FeatureGates, gate.Status.FeatureGates) {
		return reconcile.Result{}, err
	}
	gate.Status.FeatureGates = observed.FeatureGates
	return reconcile.Result{}, g.Client.Status().Update(ctx, gate)
}
