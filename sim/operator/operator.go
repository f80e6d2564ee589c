// Package operator is the in-cluster side of the Machine Config Operator, as
// reconcilers that know only what the API tells them.
//
// The operator derives the ControllerConfig, producers turn that and other
// inputs into MachineConfigs, render merges those for each pool, rollout points
// nodes at the result, and the operator reports the outcome in its ClusterOperator.
//
// All state outside the API is in the values returned here, so building them
// anew is a restart, or with another profile an upgrade.
package operator

import (
	"context"
	"strings"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/render"
)

// updateDelay lets a burst of changes gather before a pool or node is synced. It
// is all that makes producers usually finish before the first render.
const updateDelay = 5 * time.Second

// Controllers returns what the machine-config-controller runs: a controller for
// each producer that runs in the cluster, then "render", "rollout" and
// "drain-controller". Requests of render and rollout name a pool, and those of
// drain-controller a node.
func Controllers(env mco.Env, p *release.Profile, extras render.Extras) ([]mco.Controller, error) {
	producers, err := render.Producers(p, extras)
	return append(runners(env, p, producers), newRenderer(env, p), newRollout(env, p), newDrainer(env)), err
}

// OutsideProducers returns a controller for each producer that stands for another operator.
func OutsideProducers(env mco.Env, p *release.Profile, extras render.Extras) ([]mco.Controller, error) {
	producers, err := render.OutsideProducers(p, extras)
	return runners(env, p, producers), err
}

func runners(env mco.Env, p *release.Profile, producers []render.Producer) (controllers []mco.Controller) {
	for _, producer := range producers {
		if producer.Cluster {
			controllers = append(controllers, newProducerRunner(env, p, producer))
		}
	}
	return controllers
}

func request(name string) []reconcile.Request {
	return []reconcile.Request{{NamespacedName: client.ObjectKey{Name: name}}}
}

// lookup returns the named cluster-scoped object, or nil if there is none.
func lookup[T any, P interface {
	*T
	client.Object
}](ctx context.Context, c client.Reader, name string) (P, error) {
	object := P(new(T))
	if err := c.Get(ctx, client.ObjectKey{Name: name}, object); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return object, nil
}

// listPools returns all pools, for reading only.
func listPools(ctx context.Context, c client.Reader) ([]*mcfgv1.MachineConfigPool, error) {
	var list mcfgv1.MachineConfigPoolList
	err := c.List(ctx, &list, client.UnsafeDisableDeepCopy)
	return pointers(list.Items), err
}

// listConfigs returns all MachineConfigs, for reading only.
func listConfigs(ctx context.Context, c client.Reader) ([]*mcfgv1.MachineConfig, error) {
	var list mcfgv1.MachineConfigList
	err := c.List(ctx, &list, client.UnsafeDisableDeepCopy)
	return pointers(list.Items), err
}

func pointers[T any](items []T) []*T {
	all := make([]*T, len(items))
	for i := range items {
		all[i] = &items[i]
	}
	return all
}

// requestPools asks for a sync of each pool that is concerned.
func requestPools(ctx context.Context, env mco.Env, concerned func(*mcfgv1.MachineConfigPool) bool) []reconcile.Request {
	pools, err := listPools(ctx, env.Client)
	if err != nil {
		env.Logf("error listing pools: %v", err)
	}
	var requests []reconcile.Request
	for _, pool := range pools {
		if concerned(pool) {
			requests = append(requests, request(pool.Name)...)
		}
	}
	return requests
}

func everyPool(*mcfgv1.MachineConfigPool) bool { return true }

func emptySelector(selector *metav1.LabelSelector) bool {
	return selector == nil || len(selector.MatchLabels)+len(selector.MatchExpressions) == 0
}

// selectsEither reports whether a change moves an object into, out of or within a selection.
func selectsEither(selector *metav1.LabelSelector, before, after client.Object) bool {
	return before != nil && mco.Selects(selector, before) || after != nil && mco.Selects(selector, after)
}

// lostRace reports whether err only says that someone else wrote first. That
// calls for a retry, and is nothing to report in a status.
func lostRace(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }

// fill replaces placeholders in a release's message. Values are not scanned again.
func fill(message string, placeholdersAndValues ...string) string {
	return strings.NewReplacer(placeholdersAndValues...).Replace(message)
}
