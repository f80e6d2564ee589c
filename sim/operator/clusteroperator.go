package operator

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

const asExpected = "AsExpected"

// report is the ClusterOperator's status while a pass works on it.
type report struct {
	status  configv1.ClusterOperatorStatus
	rules   *release.Operator
	version string
	pools   []*mcfgv1.MachineConfigPool
	now     metav1.Time
}

func (o *operator) newReport(status configv1.ClusterOperatorStatus) *report {
	return &report{
		status:  *status.DeepCopy(),
		rules:   &o.profile.Operator,
		version: o.profile.Payload.Version,
		now:     metav1.NewTime(o.Clock.Now()),
	}
}

// clusterOperator returns the ClusterOperator, creating it as the release does.
func (o *operator) clusterOperator(ctx context.Context) (*configv1.ClusterOperator, error) {
	co, err := lookup[configv1.ClusterOperator](ctx, o.Client, mco.ClusterOperatorName)
	if co != nil || err != nil {
		return co, err
	}
	co = &configv1.ClusterOperator{ObjectMeta: metav1.ObjectMeta{Name: mco.ClusterOperatorName}}
	if err := o.Client.Create(ctx, co); err != nil || o.profile.Operator.Status.Precreated {
		return co, err
	}
	r := o.newReport(co.Status)
	r.status.Versions = r.ownVersions()
	r.set(configv1.OperatorAvailable, configv1.ConditionFalse, "", "")
	r.set(configv1.OperatorProgressing, configv1.ConditionFalse, "", "")
	r.set(configv1.OperatorDegraded, configv1.ConditionFalse, "", "")
	if r.rules.Status.Upgradeable != release.UpgradeableUnset {
		r.set(configv1.OperatorUpgradeable, configv1.ConditionUnknown, "NoData", "")
	}
	co.Status = r.status
	return co, o.Client.Status().Update(ctx, co)
}

// publish completes the report and stores it, if it says anything new.
func (o *operator) publish(ctx context.Context, co *configv1.ClusterOperator, r *report, failed *failure) error {
	r.status.RelatedObjects = relatedObjects(r.rules.Status.RelatedObjects)
	extension, err := o.extension(ctx, r.pools, failed)
	if err != nil {
		return err
	}
	if !sameJSON(extension, r.status.Extension.Raw) {
		r.status.Extension.Raw = extension
	}
	if mco.Equal(&co.Status, &r.status) {
		return nil
	}
	old := report{status: co.Status}
	co.Status = r.status
	if err := o.Client.Status().Update(ctx, co); err != nil {
		return err
	}
	if now := r.get(configv1.OperatorDegraded); now.Status == configv1.ConditionTrue && now.Message != old.get(configv1.OperatorDegraded).Message {
		o.Logf("Event(OperatorDegraded: %s): %s", now.Reason, now.Message)
	}
	if !slices.Equal(old.status.Versions, r.status.Versions) {
		o.Logf("Event(OperatorVersionChanged): clusteroperator/machine-config-operator version changed from %v to %v", old.status.Versions, r.status.Versions)
	}
	return nil
}

func relatedObjects(names []string) []configv1.ObjectReference {
	var objects []configv1.ObjectReference
	for _, text := range names {
		resource, name, _ := strings.Cut(text, "/")
		gr := schema.ParseGroupResource(resource)
		objects = append(objects, configv1.ObjectReference{Group: gr.Group, Resource: gr.Resource, Name: name})
	}
	return objects
}

// extension sums up each pool, and what the wait for pools last saw.
func (o *operator) extension(ctx context.Context, pools []*mcfgv1.MachineConfigPool, failed *failure) ([]byte, error) {
	configs, err := o.configsByName(ctx)
	if err != nil {
		return nil, err
	}
	rules, summaries := &o.profile.Operator, map[string]string{}
	for _, pool := range pools {
		if rules.Status.ListOutdatedPools || o.whyOutdated(pool, configs) == "" {
			summaries[pool.Name] = summarize(&rules.Messages, pool)
		}
	}
	if wait := failed.wait(); wait != nil && failed.task == requiredPoolsTask {
		summaries["lastSyncError"] = wait.Error()
	}
	return json.Marshal(summaries)
}

// begin is what a pass reports before its first task.
func (r *report) begin(bringUp bool) {
	switch {
	case !r.atOwnVersion():
		r.set(configv1.OperatorProgressing, configv1.ConditionTrue, "", "Working towards "+r.version)
	case bringUp:
		r.set(configv1.OperatorProgressing, configv1.ConditionTrue, "", "Cluster is bootstrapping "+r.version)
	default:
		r.set(configv1.OperatorProgressing, configv1.ConditionFalse, "", "Cluster version is "+r.version)
	}
}

func (r *report) taskSucceeded(task string) {
	if r.rules.Status.ClearDegradedEarly && r.get(configv1.OperatorDegraded).Reason == (&failure{task: task}).reason() {
		r.set(configv1.OperatorDegraded, configv1.ConditionFalse, "", "")
	}
}

// end is what a pass reports after its last task; failed is nil if all succeeded.
// Only success changes the versions, which is what lets an upgrade go on.
func (r *report) end(failed *failure) {
	if failed == nil {
		r.set(configv1.OperatorDegraded, configv1.ConditionFalse, "", "")
		r.status.Versions = r.ownVersions()
	} else {
		r.setDegraded(failed)
	}
	r.setAvailable(failed)
	r.setUpgradeable()
}

func (r *report) setDegraded(failed *failure) {
	message := fmt.Sprintf("Unable to apply %s: %v", r.version, failed.err)
	if r.atOwnVersion() {
		message = fmt.Sprintf("Failed to resync %s because: %v", r.version, failed.err)
	}
	r.set(configv1.OperatorDegraded, configv1.ConditionTrue, failed.reason(), message)
	if r.get(configv1.OperatorProgressing).Status == configv1.ConditionTrue {
		r.set(configv1.OperatorProgressing, configv1.ConditionTrue, "", "Unable to apply "+r.version)
	} else {
		r.set(configv1.OperatorProgressing, configv1.ConditionFalse, "", "Error while reconciling "+r.version)
	}
}

func (r *report) setAvailable(failed *failure) {
	status, reason, message, cause := configv1.ConditionTrue, asExpected, r.rules.Messages.Available, ""
	rule := r.rules.Status.Unavailable
	if failed != nil && (rule == release.UnavailableOnAnyFailure || rule == release.UnavailableExceptPools && failed.task != requiredPoolsTask) {
		status, reason, message, cause = configv1.ConditionFalse, failed.reason(), r.rules.Messages.Unavailable, failed.err.Error()
	}
	if !r.rules.Status.AvailableReason {
		reason = ""
	}
	message = fill(message, "{version}", r.version, "{versions}", fmt.Sprint(r.status.Versions), "{error}", cause)
	r.set(configv1.OperatorAvailable, status, reason, message)
}

func (r *report) setUpgradeable() {
	anyPool := func(condition mcfgv1.MachineConfigPoolConditionType) bool {
		return slices.ContainsFunc(r.pools, func(pool *mcfgv1.MachineConfigPool) bool { return mco.PoolIs(pool, condition) })
	}
	switch rule := r.rules.Status.Upgradeable; {
	case rule == release.UpgradeableUnset:
	case rule != release.UpgradeableAlways && anyPool(mcfgv1.MachineConfigPoolDegraded):
		r.set(configv1.OperatorUpgradeable, configv1.ConditionFalse, "DegradedPool",
			"One or more machine config pools are degraded, please see `oc get mcp` for further details and resolve before upgrading")
	case rule == release.UpgradeableUnlessUpdating && anyPool(mcfgv1.MachineConfigPoolUpdating):
		r.set(configv1.OperatorUpgradeable, configv1.ConditionFalse, "PoolUpdating",
			"One or more machine config pools are updating, please see `oc get mcp` for further details")
	default:
		r.set(configv1.OperatorUpgradeable, configv1.ConditionTrue, asExpected, "")
	}
}

func (r *report) ownVersions() []configv1.OperandVersion {
	return []configv1.OperandVersion{{Name: mco.Operator, Version: r.version}}
}

func (r *report) atOwnVersion() bool { return slices.Equal(r.status.Versions, r.ownVersions()) }

// get returns a condition, or an empty one.
func (r *report) get(kind configv1.ClusterStatusConditionType) configv1.ClusterOperatorStatusCondition {
	for _, condition := range r.status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return configv1.ClusterOperatorStatusCondition{}
}

func (r *report) set(kind configv1.ClusterStatusConditionType, status configv1.ConditionStatus, reason, message string) {
	condition := configv1.ClusterOperatorStatusCondition{Type: kind, Status: status, Reason: reason, Message: message, LastTransitionTime: r.now}
	for i, old := range r.status.Conditions {
		if old.Type == kind {
			if old.Status == status {
				condition.LastTransitionTime = old.LastTransitionTime
			}
			r.status.Conditions[i] = condition
			return
		}
	}
	r.status.Conditions = append(r.status.Conditions, condition)
}
