package expect

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
)

// cordons tracks which nodes a rollout has taken down. It shares no code with
// the rollout controller, which it is there to check.
type cordons struct {
	pools map[string]*mcfgv1.MachineConfigPool
	nodes map[string]*corev1.Node
	// takenFrom has, for each node that is down, the pool that it was in at the time.
	takenFrom map[string]string
	// allowance is the highest limit since a node was given its desired config:
	// lowering maxUnavailable does not call a node back.
	allowance map[string]int
}

// poolsOverLimit replays the timeline to the first cordon that was one too many.
func (m *moment) poolsOverLimit() []Violation {
	c := cordons{map[string]*mcfgv1.MachineConfigPool{}, map[string]*corev1.Node{}, map[string]string{}, map[string]int{}}
	for _, entry := range m.past() {
		switch object := entry.After.(type) {
		case *mcfgv1.MachineConfigPool:
			c.notePool(object)
		case *corev1.Node:
			pool, down := c.noteNode(object)
			if limit := c.allowance[object.Name]; len(down) > limit {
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

func (c cordons) notePool(pool *mcfgv1.MachineConfigPool) {
	old := c.pools[pool.Name]
	c.pools[pool.Name] = pool
	if old != nil && old.Generation == pool.Generation {
		return
	}
	for name, node := range c.nodes {
		_, limit := c.limitFor(node)
		c.allowance[name] = max(c.allowance[name], limit)
	}
}

// noteNode returns, if this change took the node down, all that are down in its pool.
func (c cordons) noteNode(node *corev1.Node) (pool string, down []string) {
	old := c.nodes[node.Name]
	c.nodes[node.Name] = node
	if old == nil || old.Annotations[mco.DesiredConfig] != node.Annotations[mco.DesiredConfig] {
		_, c.allowance[node.Name] = c.limitFor(node)
	}
	if !node.Spec.Unschedulable {
		delete(c.takenFrom, node.Name)
		return "", nil
	}
	// A Degraded node that drains is recovering from a fault, in its own time.
	if old == nil || old.Spec.Unschedulable || node.Annotations[mco.State] == mco.StateDegraded {
		return "", nil
	}
	pool, limit := c.limitFor(node)
	if pool == "" {
		return "", nil
	}
	c.takenFrom[node.Name], c.allowance[node.Name] = pool, max(c.allowance[node.Name], limit)
	for _, name := range slices.Sorted(maps.Keys(c.takenFrom)) {
		if owner, _ := c.limitFor(c.nodes[name]); owner == pool && c.takenFrom[name] == pool {
			down = append(down, name)
		}
	}
	return pool, down
}

// limitFor returns the node's pool, if it has one, and that pool's maxUnavailable in nodes.
func (c cordons) limitFor(node *corev1.Node) (name string, limit int) {
	pools := slices.SortedFunc(maps.Values(c.pools), func(a, b *mcfgv1.MachineConfigPool) int { return mco.CompareNames(a, b) })
	pool := ownerOf(node, pools)
	switch {
	case pool == nil:
		return "", 0
	case pool.Spec.MaxUnavailable == nil:
		return pool.Name, 1
	}
	size := 0
	for _, other := range c.nodes {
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
		if mco.Selects(pool.Spec.NodeSelector, node) && (owner == nil || owner.Name == mco.Worker || pool.Name == mco.Master) {
			owner = pool
		}
	}
	return owner
}
