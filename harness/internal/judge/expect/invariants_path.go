package expect

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
)

// ledger follows which nodes a rollout has taken down. It shares no code with
// the rollout controller, which it is there to check.
type ledger struct {
	pools map[string]*mcfgv1.MachineConfigPool
	nodes map[string]*corev1.Node
	// takenFrom has, for each node that is down, the pool that it was in at the time.
	takenFrom map[string]string
	// allowance is the highest limit since a node was given its desired config:
	// lowering maxUnavailable does not call a node back.
	allowance map[string]int
}

// overdrawnPools replays the timeline to the first cordon that was one too many.
func (m *moment) overdrawnPools() []Violation {
	l := ledger{map[string]*mcfgv1.MachineConfigPool{}, map[string]*corev1.Node{}, map[string]string{}, map[string]int{}}
	for _, entry := range m.past() {
		switch object := entry.After.(type) {
		case *mcfgv1.MachineConfigPool:
			l.notePool(object)
		case *corev1.Node:
			pool, down := l.noteNode(object)
			if limit := l.allowance[object.Name]; len(down) > limit {
				tooMany := &scenario.NodesCheck{Pool: pool, AtLeast: new(len(down)), Cordoned: new(true)}
				return []Violation{{
					Invariant: MaxUnavailableHolds,
					Symptom:   "a pool takes down more nodes than it allows",
					Detail:    fmt.Sprintf("at %s, pool %s allows %d but has %s cordoned", entry.At, pool, limit, strings.Join(down, ", ")),
					Expect:    []scenario.Expectation{{Once: &scenario.Expectation{Nodes: tooMany}}},
				}}
			}
		}
	}
	return nil
}

func (l ledger) notePool(pool *mcfgv1.MachineConfigPool) {
	old := l.pools[pool.Name]
	l.pools[pool.Name] = pool
	if old != nil && old.Generation == pool.Generation {
		return
	}
	for name, node := range l.nodes {
		_, limit := l.limitFor(node)
		l.allowance[name] = max(l.allowance[name], limit)
	}
}

// noteNode returns, if this change took the node down, all that are down in its pool.
func (l ledger) noteNode(node *corev1.Node) (pool string, down []string) {
	old := l.nodes[node.Name]
	l.nodes[node.Name] = node
	if old == nil || old.Annotations[mco.DesiredConfig] != node.Annotations[mco.DesiredConfig] {
		_, l.allowance[node.Name] = l.limitFor(node)
	}
	if !node.Spec.Unschedulable {
		delete(l.takenFrom, node.Name)
		return "", nil
	}
	// A Degraded node that drains is recovering from a fault, in its own time.
	if old == nil || old.Spec.Unschedulable || node.Annotations[mco.State] == mco.StateDegraded {
		return "", nil
	}
	pool, limit := l.limitFor(node)
	if pool == "" {
		return "", nil
	}
	l.takenFrom[node.Name], l.allowance[node.Name] = pool, max(l.allowance[node.Name], limit)
	for _, name := range slices.Sorted(maps.Keys(l.takenFrom)) {
		if owner, _ := l.limitFor(l.nodes[name]); owner == pool && l.takenFrom[name] == pool {
			down = append(down, name)
		}
	}
	return pool, down
}

// limitFor returns the node's pool, if it has one, and that pool's maxUnavailable in nodes.
func (l ledger) limitFor(node *corev1.Node) (name string, limit int) {
	pools := slices.SortedFunc(maps.Values(l.pools), func(a, b *mcfgv1.MachineConfigPool) int { return mco.CompareNames(a, b) })
	pool := ownerOf(node, pools)
	switch {
	case pool == nil:
		return "", 0
	case pool.Spec.MaxUnavailable == nil:
		return pool.Name, 1
	}
	size := 0
	for _, other := range l.nodes {
		if ownerOf(other, pools) == pool {
			size++
		}
	}
	// A value that cannot be read gives 0, which like a real 0 stands for 1.
	limit, _ = intstr.GetScaledValueFromIntOrPercent(pool.Spec.MaxUnavailable, size, false)
	return pool.Name, max(limit, 1)
}

// ownerOf prefers master to a custom pool, and a custom pool to worker.
func ownerOf(node *corev1.Node, pools []*mcfgv1.MachineConfigPool) (owner *mcfgv1.MachineConfigPool) {
	for _, pool := range pools {
		selector, err := metav1.LabelSelectorAsSelector(pool.Spec.NodeSelector)
		if err != nil || !selector.Matches(labels.Set(node.Labels)) {
			continue
		}
		if owner == nil || owner.Name == mco.Worker || pool.Name == mco.Master {
			owner = pool
		}
	}
	return owner
}
