package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

// rollout points a pool's nodes at its target, as many at a time as the pool
// allows, and writes the pool's status. Upstream calls it the node controller.
type rollout struct {
	mco.Env
	rules *release.RolloutController
}

func newRollout(env mco.Env, p *release.Profile) mco.Controller {
	r := &rollout{env, &p.Operator.Rollout}
	return mco.Controller{Name: mco.RolloutController, Reconciler: r, Watch: r.watch, Delay: updateDelay}
}

func (r *rollout) watch(ctx context.Context, before, after client.Object) []reconcile.Request {
	switch object := cmp.Or(after, before).(type) {
	case *mcfgv1.MachineConfigPool:
		if old, ok := before.(*mcfgv1.MachineConfigPool); ok && after != nil && mco.Equal(old.Spec.NodeSelector, object.Spec.NodeSelector) {
			return request(object.Name)
		}
		// One pool's gain of a node is another's loss.
		return requestPools(ctx, r.Env, everyPool)
	case *corev1.Node:
		if old, ok := before.(*corev1.Node); ok && after != nil && looksTheSame(old, object) {
			return nil
		}
		return requestPools(ctx, r.Env, func(pool *mcfgv1.MachineConfigPool) bool {
			return selectsEither(pool.Spec.NodeSelector, before, after)
		})
	}
	return nil
}

func looksTheSame(a, b *corev1.Node) bool {
	was, is := newMember(a), newMember(b)
	was.node = b
	return was == is && a.Annotations[mco.Reason] == b.Annotations[mco.Reason] && maps.Equal(a.Labels, b.Labels)
}

func (r *rollout) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	pool, err := lookup[mcfgv1.MachineConfigPool](ctx, r.Client, req.Name)
	switch {
	case pool == nil:
		return reconcile.Result{}, err
	case pool.Spec.Configuration.Name == "":
		r.Logf("Pool %s is unconfigured, pausing %v for renderer to initialize", pool.Name, updateDelay)
		return reconcile.Result{}, nil
	case emptySelector(pool.Spec.NodeSelector):
		r.Logf("Event(SelectingAll): This machineconfigpool is selecting all nodes. A non-empty selector is required.")
		return reconcile.Result{}, nil
	}
	members, err := r.members(ctx, pool)
	if err != nil {
		return reconcile.Result{}, err
	}
	if !pool.Spec.Paused && pool.DeletionTimestamp == nil {
		err = r.advance(ctx, pool, members)
	}
	return reconcile.Result{}, errors.Join(err, r.writeStatus(ctx, pool, members))
}

func (r *rollout) members(ctx context.Context, pool *mcfgv1.MachineConfigPool) ([]member, error) {
	pools, err := listPools(ctx, r.Client)
	if err != nil {
		return nil, err
	}
	var nodes corev1.NodeList
	selected := client.MatchingLabelsSelector{Selector: mco.Selector(pool.Spec.NodeSelector)}
	if err := r.Client.List(ctx, &nodes, selected, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	ownership := newOwnership(r.rules, pools)
	members := make([]member, 0, len(nodes.Items))
	for _, node := range pointers(nodes.Items) {
		if owner, err := ownership.owner(node); err != nil {
			r.Logf("can't get pool for node %q: %v", node.Name, err)
		} else if owner == pool.Name {
			members = append(members, newMember(node))
		}
	}
	return members, nil
}

// advance gives the target to the nodes whose turn it is, in the API and in members.
func (r *rollout) advance(ctx context.Context, pool *mcfgv1.MachineConfigPool, members []member) error {
	target := pool.Spec.Configuration.Name
	var picked []*member
	if waiting := candidates(r.rules, members, target); len(waiting) > 0 {
		limit, err := r.maxUnavailable(pool, len(members))
		if err != nil {
			return err
		}
		picked = waiting[:min(len(waiting), capacity(members, target, limit))]
	}
	for _, m := range picked {
		if err := r.mark(ctx, m, target, false); err != nil {
			return err
		}
		r.Logf("%s", fill(r.rules.TargetLog, "{pool}", pool.Name, "{node}", m.node.Name, "{target}", target))
	}
	switch {
	case !r.rules.Event:
	case len(picked) == 1:
		r.Logf("Event(SetDesiredConfig): Targeted node %s to config %s", picked[0].node.Name, target)
	case len(picked) > 1:
		r.Logf("Event(SetDesiredConfig): Set target for %d nodes to config %s", len(picked), target)
	}
	for i := range members {
		m := &members[i]
		if err := r.mark(ctx, m, m.desired, r.rules.Taint && m.desired != target); err != nil {
			return err
		}
	}
	return nil
}

func (r *rollout) maxUnavailable(pool *mcfgv1.MachineConfigPool, nodes int) (int, error) {
	limit, err := intstr.GetScaledValueFromIntOrPercent(intstr.ValueOrDefault(pool.Spec.MaxUnavailable, intstr.FromInt32(1)), nodes, false)
	if err != nil {
		return 0, fmt.Errorf("maxUnavailable of pool %s: %w", pool.Name, err)
	}
	limit = cmp.Or(limit, 1)
	if spare := nodes - (nodes/2 + 1); r.rules.ProtectQuorum && pool.Name == mco.Master && limit > spare {
		r.Logf("Refusing to honor master pool maxUnavailable %d to prevent losing etcd quorum, using %d instead", limit, spare)
		return spare, nil
	}
	return limit, nil
}

// capacity is how many more nodes may start to update. As upstream, it counts a
// node twice if it is failing on the target and also cordoned.
func capacity(members []member, target string, maxUnavailable int) int {
	left := maxUnavailable
	for _, m := range members {
		if m.unavailable() {
			left--
		}
		if m.failing() && m.desired == target {
			left--
		}
	}
	return max(left, 0)
}

// candidates returns the nodes that have not been given the target, next first.
func candidates(rules *release.RolloutController, members []member, target string) []*member {
	waiting := slices.DeleteFunc(pointers(members), func(m *member) bool { return m.desired == target })
	if rules.OrderByZone {
		slices.SortStableFunc(waiting, func(a, b *member) int { return compareZoneAndAge(a.node, b.node) })
	}
	return waiting
}

func compareZoneAndAge(a, b *corev1.Node) int {
	zoneA, inZoneA := a.Labels[corev1.LabelTopologyZone]
	zoneB, inZoneB := b.Labels[corev1.LabelTopologyZone]
	switch {
	case inZoneA && !inZoneB:
		return -1
	case inZoneB && !inZoneA:
		return 1
	}
	return cmp.Or(cmp.Compare(zoneA, zoneB), a.CreationTimestamp.Compare(b.CreationTimestamp.Time))
}

// mark sets a node's desired config and its taint in at most one write.
func (r *rollout) mark(ctx context.Context, m *member, desired string, tainted bool) error {
	taint := corev1.Taint{Key: "UpdateInProgress", Effect: corev1.TaintEffectPreferNoSchedule}
	isOurs := func(t corev1.Taint) bool { return t.MatchTaint(&taint) }
	retaint := tainted != slices.ContainsFunc(m.node.Spec.Taints, isOurs)
	if !retaint && desired == m.desired {
		return nil
	}
	var patch nodePatch
	if desired != m.desired {
		patch.Metadata.Annotations = map[string]string{mco.DesiredConfig: desired}
	}
	if retaint {
		// A merge patch replaces the whole list, so it must be based on the latest one.
		patch.Metadata.ResourceVersion = m.node.ResourceVersion
		patch.Spec.Taints = slices.DeleteFunc(append([]corev1.Taint{}, m.node.Spec.Taints...), isOurs)
		if tainted {
			patch.Spec.Taints = append(patch.Spec.Taints, taint)
		}
	}
	node, err := patch.send(ctx, r.Client, m.node.Name)
	if err == nil {
		*m = newMember(node)
	}
	return err
}
