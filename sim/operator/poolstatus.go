package operator

import (
	"context"
	"fmt"
	"strings"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

func (r *rollout) writeStatus(ctx context.Context, pool *mcfgv1.MachineConfigPool, members []member) error {
	status := poolStatus(r.rules, pool, members, r.Clock.Now())
	if mco.Equal(status, &pool.Status) {
		return nil
	}
	if status.Configuration.Name != pool.Status.Configuration.Name {
		r.Logf("Pool %s: All nodes are updated with %s", pool.Name, status.Configuration.Name)
	}
	pool.Status = *status
	return r.Client.Status().Update(ctx, pool)
}

func poolStatus(rules *release.RolloutController, pool *mcfgv1.MachineConfigPool, members []member, now time.Time) *mcfgv1.MachineConfigPoolStatus {
	target, status := pool.Spec.Configuration.Name, pool.Status.DeepCopy()
	status.ObservedGeneration = pool.Generation
	status.MachineCount = int32(len(members))
	status.UpdatedMachineCount = count(members, func(m member) bool { return m.updated(target) })
	status.ReadyMachineCount = count(members, func(m member) bool { return m.ready(target) })
	status.UnavailableMachineCount = count(members, member.unavailable)
	status.DegradedMachineCount = count(members, member.degraded)

	conditions := poolConditions{status, rules, now}
	// A ready node is also updated and available. An empty pool is Updated at once.
	if status.ReadyMachineCount == status.MachineCount {
		pool.Spec.Configuration.DeepCopyInto(&status.Configuration)
		conditions.setText(mcfgv1.MachineConfigPoolUpdated, true, "All nodes are updated with "+target)
		conditions.setText(mcfgv1.MachineConfigPoolUpdating, false, "")
	} else {
		conditions.setText(mcfgv1.MachineConfigPoolUpdated, false, "")
		if pool.Spec.Paused && rules.ReportPause {
			conditions.setText(mcfgv1.MachineConfigPoolUpdating, false, "Pool is paused; will not update to "+target)
		} else {
			conditions.setText(mcfgv1.MachineConfigPoolUpdating, true, "All nodes are updating to "+target)
		}
	}
	conditions.setDegraded(members)
	return status
}

func count(members []member, counts func(member) bool) (n int32) {
	for _, m := range members {
		if counts(m) {
			n++
		}
	}
	return n
}

// poolConditions edits a pool's conditions in the manner of one release.
type poolConditions struct {
	status *mcfgv1.MachineConfigPoolStatus
	rules  *release.RolloutController
	now    time.Time
}

func (c poolConditions) setDegraded(members []member) {
	var reports []string
	for _, m := range members {
		if m.degraded() && m.node.Annotations[mco.Reason] != "" {
			reports = append(reports, fmt.Sprintf("Node %s is reporting: %q", m.node.Name, m.node.Annotations[mco.Reason]))
		}
	}
	nodesDegraded, reason, message := c.status.DegradedMachineCount > 0, "", strings.Join(reports, ", ")
	if nodesDegraded {
		reason = fmt.Sprintf("%d nodes are reporting degraded status on sync", c.status.DegradedMachineCount)
	}
	c.set(mcfgv1.MachineConfigPoolNodeDegraded, nodesDegraded, reason, message)

	if !c.rules.DegradedMessage {
		message = ""
	}
	renderDegraded := poolCondition(c.status, mcfgv1.MachineConfigPoolRenderDegraded).Status == corev1.ConditionTrue
	c.set(mcfgv1.MachineConfigPoolDegraded, nodesDegraded || renderDegraded, "", message)
}

// setText sets a condition that has only one text, and reports whether it changed.
func (c poolConditions) setText(kind mcfgv1.MachineConfigPoolConditionType, holds bool, text string) bool {
	if c.rules.TextInReason {
		return c.set(kind, holds, text, "")
	}
	return c.set(kind, holds, "", text)
}

func (c poolConditions) set(kind mcfgv1.MachineConfigPoolConditionType, holds bool, reason, message string) bool {
	condition := mcfgv1.MachineConfigPoolCondition{
		Type: kind, Status: conditionStatus(holds), Reason: reason, Message: message, LastTransitionTime: metav1.NewTime(c.now),
	}
	for i, old := range c.status.Conditions {
		if old.Type != kind {
			continue
		}
		if old.Status == condition.Status {
			if old.Reason == reason && (old.Message == message || !c.rules.RefreshMessages) {
				return false
			}
			condition.LastTransitionTime = old.LastTransitionTime
		}
		c.status.Conditions[i] = condition
		return true
	}
	c.status.Conditions = append(c.status.Conditions, condition)
	return true
}

// poolCondition returns a condition, or an empty one.
func poolCondition(status *mcfgv1.MachineConfigPoolStatus, kind mcfgv1.MachineConfigPoolConditionType) mcfgv1.MachineConfigPoolCondition {
	for _, condition := range status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return mcfgv1.MachineConfigPoolCondition{}
}

func conditionStatus(holds bool) corev1.ConditionStatus {
	if holds {
		return corev1.ConditionTrue
	}
	return corev1.ConditionFalse
}
