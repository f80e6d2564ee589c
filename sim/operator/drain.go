package operator

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/mcosim/mcosim/internal/mco"
)

// drainer drains and uncordons nodes at their daemons' request. It is idle in
// releases whose daemon does that itself.
type drainer struct{ mco.Env }

func newDrainer(env mco.Env) mco.Controller {
	d := &drainer{env}
	return mco.Controller{Name: mco.DrainController, Reconciler: d, Watch: d.watch, Delay: updateDelay}
}

func (d *drainer) watch(ctx context.Context, before, after client.Object) []reconcile.Request {
	switch object := cmp.Or(after, before).(type) {
	case *corev1.Node:
		old, existed := before.(*corev1.Node)
		if asked := mco.OutstandingDrain(object); asked != "" && (!existed || asked != mco.OutstandingDrain(old)) {
			return request(object.Name)
		}
	case *corev1.Pod:
		if after == nil && object.Spec.NodeName != "" {
			return request(object.Spec.NodeName)
		}
	case *policyv1.PodDisruptionBudget:
		return d.waitingNodes(ctx)
	}
	return nil
}

func (d *drainer) waitingNodes(ctx context.Context) []reconcile.Request {
	var nodes corev1.NodeList
	if err := d.Client.List(ctx, &nodes, client.UnsafeDisableDeepCopy); err != nil {
		d.Logf("error listing nodes: %v", err)
	}
	var requests []reconcile.Request
	for _, node := range pointers(nodes.Items) {
		if mco.OutstandingDrain(node) != "" {
			requests = append(requests, request(node.Name)...)
		}
	}
	return requests
}

func (d *drainer) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	node, err := lookup[corev1.Node](ctx, d.Client, req.Name)
	if node == nil || mco.OutstandingDrain(node) == "" {
		return reconcile.Result{}, err
	}
	asked := mco.OutstandingDrain(node)
	switch verb, _, _ := strings.Cut(asked, "-"); verb {
	case "drain":
		err = d.drain(ctx, node)
	case "uncordon":
		d.Logf("node %s: uncordoning", node.Name)
		err = mco.Cordon(ctx, d.Client, node.Name, false)
	default:
		err = fmt.Errorf("node %s: non-recognized drain verb detected %s", node.Name, verb)
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	d.Logf("node %s: operation successful; applying completion annotation", node.Name)
	var patch nodePatch
	patch.Metadata.Annotations = map[string]string{mco.LastAppliedDrain: asked}
	_, err = patch.send(ctx, d.Client, node.Name)
	return reconcile.Result{}, err
}

func (d *drainer) drain(ctx context.Context, node *corev1.Node) error {
	if !node.Spec.Unschedulable {
		d.Logf("node %s: cordoning", node.Name)
		if err := mco.Cordon(ctx, d.Client, node.Name, true); err != nil {
			return fmt.Errorf("node %s: failed to cordon: %w", node.Name, err)
		}
	}
	d.Logf("node %s: initiating drain", node.Name)
	if err := mco.Evict(ctx, d.Client, node.Name); err != nil {
		return fmt.Errorf("node %s: Drain failed. Error message from drain: %w", node.Name, err)
	}
	return nil
}
