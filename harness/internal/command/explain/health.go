package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/prose"
)

// examineHealth keeps a cluster in which no node complains from passing as a match,
// unless its masters were seen and nothing is degraded, stuck or unjoined.
func (a *analysis) examineHealth(nodes []*corev1.Node) {
	const fetchNodes = "the nodes and their pools: oc get nodes,machineconfigpools -o yaml"
	if failure := a.found.Audit.BootstrapError; failure != "" {
		a.lack("bootstrap rendered nothing: "+failure, "")
	} else if !slices.ContainsFunc(nodes, isMaster) {
		a.lack("the evidence has no master's Node", fetchNodes)
	}
	a.examineJoining(nodes)
	for _, node := range nodes {
		if trouble := troubleOf(node); trouble != "" {
			a.lack("node "+node.Name+" "+trouble, "")
		}
	}
	for _, pool := range mco.All[*mcfgv1.MachineConfigPool](a.cluster) {
		a.examinePool(pool)
		seen := slices.DeleteFunc(slices.Clone(nodes), func(node *corev1.Node) bool { return !isIn(node, pool.Name) })
		if count := int(pool.Status.MachineCount); len(seen) < count {
			a.lack(fmt.Sprintf("pool %s has %s, and the evidence only %d", pool.Name, prose.Count(count, "node"), len(seen)), fetchNodes)
		}
	}
	if busy := a.found.Audit.Busy; len(busy) > 0 {
		a.lack("the cluster never came to rest: "+strings.Join(busy, "; "), "")
	}
	if operator := mco.Find[*configv1.ClusterOperator](a.cluster, mco.ClusterOperatorName); operator != nil {
		a.examineOperator(operator)
	}
}

func isMaster(node *corev1.Node) bool { return isIn(node, mco.Master) }

func isIn(node *corev1.Node, pool string) bool {
	_, hasRole := node.Labels[mco.NodeRolePrefix+pool]
	return hasRole || strings.HasPrefix(node.Annotations[mco.CurrentConfig], "rendered-"+pool+"-")
}

func (a *analysis) examineJoining(nodes []*corev1.Node) {
	unjoined := slices.Clone(a.found.Unjoined)
	for _, machine := range a.found.Audit.Machines {
		if !slices.ContainsFunc(nodes, func(node *corev1.Node) bool { return node.Name == machine.Name }) {
			unjoined = append(unjoined, machine.Name)
		}
	}
	if len(unjoined) > 0 {
		a.lack("machines that have no Node: "+prose.Abridge(unjoined, shownItems), "the console or the journal of "+unjoined[0])
	}
}

// troubleOf says what keeps a node that is not degraded from being at rest, or "".
func troubleOf(node *corev1.Node) string {
	current, desired, state := node.Annotations[mco.CurrentConfig], node.Annotations[mco.DesiredConfig], node.Annotations[mco.State]
	notReady := func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status != corev1.ConditionTrue
	}
	switch {
	case node.Labels[corev1.LabelOSStable] == "windows":
	case current == "":
		return "has no report from its daemon"
	case state != mco.StateDone || current != desired:
		return fmt.Sprintf("is %s, and has yet to reach %s", cmp.Or(state, "in no state"), desired)
	case slices.ContainsFunc(node.Status.Conditions, notReady):
		return "is not Ready"
	case node.Spec.Unschedulable:
		return "is cordoned"
	}
	return ""
}

func (a *analysis) examinePool(pool *mcfgv1.MachineConfigPool) {
	for _, c := range pool.Status.Conditions {
		switch why := cmp.Or(c.Message, c.Reason); {
		case c.Status != corev1.ConditionTrue || !strings.HasSuffix(string(c.Type), "Degraded"):
		case c.Type == mcfgv1.MachineConfigPoolRenderDegraded:
			a.lack("pool "+pool.Name+" has no up-to-date config to compare: "+why, "")
			return
		default:
			a.lack(strings.TrimSuffix(fmt.Sprintf("pool %s is %s: %s", pool.Name, c.Type, why), ": "), "")
			return
		}
	}
	// 4.1 names the target only in the status.
	switch target, status := cmp.Or(pool.Spec.Configuration.Name, pool.Status.Configuration.Name), pool.Status; {
	case target == "":
		a.lack("pool "+pool.Name+" has no rendered config", "")
	case status.DegradedMachineCount > 0:
		a.lack(fmt.Sprintf("pool %s has %s", pool.Name, prose.Count(int(status.DegradedMachineCount), "degraded node")), "")
	case status.MachineCount > 0 && status.Configuration.Name != target, status.UpdatedMachineCount < status.MachineCount:
		what := "pool " + pool.Name
		if pool.Spec.Paused {
			what += " is paused, and"
		}
		a.lack(what+" has yet to reach "+target, "")
	}
}

func (a *analysis) examineOperator(operator *configv1.ClusterOperator) {
	unwell := map[configv1.ClusterStatusConditionType]configv1.ConditionStatus{
		configv1.OperatorDegraded: configv1.ConditionTrue, configv1.OperatorAvailable: configv1.ConditionFalse, configv1.OperatorProgressing: configv1.ConditionTrue,
	}
	for _, c := range operator.Status.Conditions {
		if status, matters := unwell[c.Type]; matters && status == c.Status {
			a.lack(fmt.Sprintf("the operator has %s=%s: %s", c.Type, c.Status, cmp.Or(c.Message, c.Reason)), "")
		}
	}
}
