package operator

import (
	"context"
	"errors"
	"fmt"

	configv1 "github.com/openshift/api/config/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/installer"
	"github.com/mcosim/mcosim/sim/internal/noproxy"
)

// NetworkOperator returns the part of the network operator that writes the Proxy's status.
func NetworkOperator(env mco.Env, p *release.Profile) mco.Controller {
	return mco.Controller{Name: mco.NetworkOperator, Reconciler: &networkOperator{env, p.Network.NoProxy}, Watch: watchProxyInputs}
}

func watchProxyInputs(_ context.Context, before, after client.Object) []reconcile.Request {
	if !isProxyInput(before) && !isProxyInput(after) {
		return nil
	}
	return []reconcile.Request{{NamespacedName: client.ObjectKey{Name: mco.Singleton}}}
}

func isProxyInput(object client.Object) bool {
	switch object.(type) {
	case *configv1.Proxy, *configv1.Infrastructure, *configv1.Network:
		return true
	case *corev1.ConfigMap:
		return client.ObjectKeyFromObject(object) == mco.ClusterConfig.Key()
	}
	return false
}

type networkOperator struct {
	mco.Env
	rules release.NoProxy
}

func (r *networkOperator) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	var proxy configv1.Proxy
	if err := r.Client.Get(ctx, request.NamespacedName, &proxy); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	var status configv1.ProxyStatus
	if noproxy.Wanted(proxy.Spec) {
		cluster, err := r.cluster(ctx)
		if err != nil {
			return reconcile.Result{}, fmt.Errorf("computing noProxy: %w", err)
		}
		status = noproxy.Status(r.rules, proxy.Spec, cluster)
	}
	if status == proxy.Status {
		return reconcile.Result{}, nil
	}
	proxy.Status = status
	if err := r.Client.Status().Update(ctx, &proxy); err != nil {
		return reconcile.Result{}, err
	}
	r.Logf("Updated the status of proxy %s: noProxy is %q", proxy.Name, status.NoProxy)
	return reconcile.Result{}, nil
}

func (r *networkOperator) cluster(ctx context.Context) (noproxy.Cluster, error) {
	cluster := noproxy.Cluster{Infrastructure: &configv1.Infrastructure{}, Network: &configv1.Network{}}
	var stored corev1.ConfigMap
	if err := errors.Join(
		r.Client.Get(ctx, client.ObjectKey{Name: mco.Singleton}, cluster.Infrastructure),
		r.Client.Get(ctx, client.ObjectKey{Name: mco.Singleton}, cluster.Network),
		r.Client.Get(ctx, mco.ClusterConfig.Key(), &stored),
	); err != nil {
		return cluster, err
	}
	config, err := installer.ParseConfig(manifest.File{Name: string(mco.ClusterConfig), Data: mco.ConfigMapValue(&stored, mco.InstallConfigKey)})
	if err != nil {
		return cluster, err
	}
	cluster.MachineNetworks, cluster.MachineCIDR = config.MachineNetworks(), config.Networking.MachineCIDR
	cluster.Masters, _ = config.Replicas()
	return cluster, nil
}
