package operator

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

// member is a node as the rollout judges it.
type member struct {
	node                    *corev1.Node
	current, desired, state string
	// healthy means that the node can take workloads.
	healthy bool
}

func newMember(node *corev1.Node) member {
	return member{
		node:    node,
		current: node.Annotations[mco.CurrentConfig],
		desired: node.Annotations[mco.DesiredConfig],
		state:   node.Annotations[mco.State],
		healthy: !node.Spec.Unschedulable && !slices.ContainsFunc(node.Status.Conditions, unhealthy),
	}
}

func unhealthy(c corev1.NodeCondition) bool {
	if c.Type == corev1.NodeReady {
		return c.Status != corev1.ConditionTrue
	}
	return (c.Type == corev1.NodeDiskPressure || c.Type == corev1.NodeNetworkUnavailable) && c.Status != corev1.ConditionFalse
}

func (m member) done() bool {
	return m.current != "" && m.current == m.desired && m.state == mco.StateDone
}

func (m member) updated(target string) bool { return m.done() && m.current == target }

func (m member) ready(target string) bool { return m.updated(target) && m.healthy }

func (m member) reportsError() bool {
	return m.state == mco.StateDegraded || m.state == mco.StateUnreconcilable
}

func (m member) degraded() bool { return m.desired != "" && m.reportsError() }

// failing is about an update. A node that is Degraded on the config it already
// has is not failing but unavailable, and so uses up the pool's capacity for good.
func (m member) failing() bool { return m.reportsError() && m.current != m.desired }

func (m member) unavailable() bool { return !m.healthy || !m.done() && !m.failing() }

// ownership decides which pool a node counts in.
type ownership struct {
	rules     *release.RolloutController
	pools     []*mcfgv1.MachineConfigPool
	selectors []labels.Selector
}

func newOwnership(rules *release.RolloutController, pools []*mcfgv1.MachineConfigPool) ownership {
	o := ownership{rules: rules, pools: pools}
	for _, pool := range pools {
		o.selectors = append(o.selectors, mco.Selector(pool.Spec.NodeSelector))
	}
	return o
}

// owner names the node's pool. It is empty if there is none; the error says why
// if that is because there are too many.
func (o ownership) owner(node *corev1.Node) (string, error) {
	if node.Labels[corev1.LabelOSStable] == string(corev1.Windows) {
		return "", nil
	}
	var builtIn string
	var custom []string
	for i, pool := range o.pools {
		switch {
		case !o.selectors[i].Matches(labels.Set(node.Labels)):
		case pool.Name != mco.Master && pool.Name != mco.Worker:
			custom = append(custom, pool.Name)
		case builtIn != mco.Master:
			builtIn = pool.Name
		}
	}
	switch {
	case len(custom) == 0:
		return builtIn, nil
	case len(custom) > 1:
		return "", fmt.Errorf("node %s belongs to %d custom roles, cannot proceed with this Node", node.Name, len(custom))
	case builtIn != mco.Master:
		return custom[0], nil
	case o.rules.MasterKeepsCustomNodes:
		return mco.Master, nil
	}
	return "", fmt.Errorf("node %s has both master role and custom role %s", node.Name, custom[0])
}

// nodePatch is a merge patch on a Node. Writing it out spares diffing two whole
// nodes for each of thousands of writes.
type nodePatch struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Taints []corev1.Taint `json:"taints,omitzero"`
	} `json:"spec,omitzero"`
}

// send applies the patch and returns the node as it then is.
func (p *nodePatch) send(ctx context.Context, c client.Client, name string) (*corev1.Node, error) {
	data, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}
	return node, c.Patch(ctx, node, client.RawPatch(types.MergePatchType, data))
}
