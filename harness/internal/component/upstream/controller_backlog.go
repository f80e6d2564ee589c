package upstream

import (
	"fmt"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/mcosim/mcosim/internal/mco"
)

// backlog is what the API objects say that the controller has yet to do. It is
// worked out here, not borrowed from the model, since it must hold for every
// release and must not assume that the controller agrees with the model.
type backlog struct {
	objects mco.Objects
	// pending is work that every release does. A controller that never does it has stalled.
	pending []string
	// likely says that most releases would do more. Only a quiet period tells whether this one will.
	likely bool
}

func backlogOf(objects mco.Objects) backlog {
	b := backlog{objects: objects}
	if !b.templatesDone() {
		return b
	}
	pools := mco.All[*mcfgv1.MachineConfigPool](objects)
	for _, pool := range pools {
		b.checkRender(pool)
		if pool.Spec.Configuration.Name != "" && !labels.MatchesNothing(mco.Selector(pool.Spec.NodeSelector)) {
			b.checkRollout(pool, pools)
		}
	}
	for _, node := range mco.All[*corev1.Node](objects) {
		b.checkDrain(node)
	}
	return b
}

func (b *backlog) add(format string, args ...any) {
	b.pending = append(b.pending, fmt.Sprintf(format, args...))
}

// templatesDone is false, with nothing pending, if they failed: no render follows then.
func (b *backlog) templatesDone() bool {
	cc := mco.Find[*mcfgv1.ControllerConfig](b.objects, mco.ControllerConfigName)
	if cc == nil {
		return false
	}
	if !mco.TemplatesAre(cc, mcfgv1.TemplateControllerCompleted) && !mco.TemplatesAre(cc, mcfgv1.TemplateControllerFailing) {
		b.add("the templates of the ControllerConfig's generation %d are not rendered", cc.Generation)
	}
	return mco.TemplatesAre(cc, mcfgv1.TemplateControllerCompleted)
}

func (b *backlog) checkRender(pool *mcfgv1.MachineConfigPool) {
	var selected, sources []string
	for _, config := range mco.All[*mcfgv1.MachineConfig](b.objects) {
		if mco.Selects(pool.Spec.MachineConfigSelector, config) {
			selected = append(selected, config.Name)
		}
	}
	for _, source := range pool.Spec.Configuration.Source {
		sources = append(sources, source.Name)
	}
	slices.Sort(sources)
	refused := mco.PoolIs(pool, mcfgv1.MachineConfigPoolRenderDegraded)
	switch {
	case refused || len(selected) == 0:
	case pool.Spec.Configuration.Name == "":
		b.add("pool %s has no rendered config", pool.Name)
	case !slices.Equal(selected, sources):
		// Some releases keep the old list if the content stays the same.
		b.likely = true
	case mco.Find[*mcfgv1.MachineConfig](b.objects, pool.Spec.Configuration.Name) == nil:
		b.likely = true
	}
}

// tally is a pool's nodes, counted as its status counts them.
type tally struct{ machines, updated, degraded, ready, unavailable, waiting int32 }

func (b *backlog) checkRollout(pool *mcfgv1.MachineConfigPool, pools []*mcfgv1.MachineConfigPool) {
	var t tally
	certain := true
	for _, node := range mco.All[*corev1.Node](b.objects) {
		owner, sure := poolOf(node, pools)
		certain = certain && (sure || !mco.Selects(pool.Spec.NodeSelector, node))
		if owner == pool.Name {
			t.add(node, pool.Spec.Configuration.Name)
			// A controller ignores changes to a node that has lost this annotation.
			certain = certain && (node.Annotations[mco.CurrentConfig] != "" || node.Annotations[mco.State] == "")
		}
	}
	status := pool.Status
	agrees := status.MachineCount == t.machines && status.UpdatedMachineCount == t.updated && status.DegradedMachineCount == t.degraded
	if b.countsByMachineConfigNode() && status.DegradedMachineCount != t.degraded {
		certain = false
	}
	switch {
	case status.ObservedGeneration != pool.Generation:
		b.add("the status of pool %s is not that of its generation %d", pool.Name, pool.Generation)
	case !agrees && certain:
		b.add("the status of pool %s does not count its %d nodes, %d updated and %d degraded", pool.Name, t.machines, t.updated, t.degraded)
	case !agrees, status.ReadyMachineCount != t.ready, status.UnavailableMachineCount != t.unavailable:
		b.likely = true
	case mco.PoolIs(pool, mcfgv1.MachineConfigPoolDegraded) != (t.degraded > 0 || mco.PoolIs(pool, mcfgv1.MachineConfigPoolRenderDegraded)):
		b.likely = true // the node controller sums up what the render controller has found
	case t.waiting > 0 && t.unavailable+t.degraded == 0 && !pool.Spec.Paused:
		b.likely = true // the next node's turn, unless etcd's quorum forbids it
	}
}

// countsByMachineConfigNode reports whether a pool takes a node's failure from its MachineConfigNode, which may differ from the annotation.
func (b *backlog) countsByMachineConfigNode() bool {
	gate := mco.Find[*configv1.FeatureGate](b.objects, mco.Singleton)
	return gate != nil && slices.ContainsFunc(gate.Status.FeatureGates, func(details configv1.FeatureGateDetails) bool {
		return slices.Contains(details.Enabled, configv1.FeatureGateAttributes{Name: statusReportingGate})
	})
}

func (t *tally) add(node *corev1.Node, target string) {
	current, desired, state := node.Annotations[mco.CurrentConfig], node.Annotations[mco.DesiredConfig], node.Annotations[mco.State]
	done := current != "" && current == desired && state == mco.StateDone
	failed := desired != "" && (state == mco.StateDegraded || state == mco.StateUnreconcilable)
	usable := !node.Spec.Unschedulable && !slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status != corev1.ConditionTrue
	})
	count := func(n *int32, counts bool) {
		if counts {
			*n++
		}
	}
	t.machines++
	count(&t.updated, done && current == target)
	count(&t.ready, done && current == target && usable)
	count(&t.degraded, failed)
	count(&t.unavailable, !usable || !done && (!failed || current == desired))
	count(&t.waiting, desired != target)
}

// poolOf names the node's pool, and says whether all releases agree on that.
func poolOf(node *corev1.Node, pools []*mcfgv1.MachineConfigPool) (name string, sure bool) {
	var names []string
	for _, pool := range pools {
		if mco.Selects(pool.Spec.NodeSelector, node) {
			names = append(names, pool.Name)
		}
	}
	if len(names) > 1 {
		names = slices.DeleteFunc(names, func(name string) bool { return name == mco.Worker })
	}
	if len(names) != 1 || node.Labels[corev1.LabelOSStable] == string(corev1.Windows) {
		return "", false
	}
	return names[0], true
}

func (b *backlog) checkDrain(node *corev1.Node) {
	request := node.Annotations[mco.DesiredDrain]
	switch {
	case request == "" || request == node.Annotations[mco.LastAppliedDrain]:
	case strings.HasPrefix(request, "drain-") && node.Spec.Unschedulable && b.mayBlockDrain(node):
		b.likely = true
	default:
		b.add("the request %s of node %s is not answered", request, node.Name)
	}
}

func (b *backlog) mayBlockDrain(node *corev1.Node) bool {
	return len(mco.All[*policyv1.PodDisruptionBudget](b.objects)) > 0 &&
		slices.ContainsFunc(mco.All[*corev1.Pod](b.objects), func(pod *corev1.Pod) bool { return pod.Spec.NodeName == node.Name })
}
