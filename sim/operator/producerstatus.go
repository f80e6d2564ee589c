package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/mco"
)

// templatesCompleted returns nil once the template controller has dealt with the
// ControllerConfig as it now stands.
func templatesCompleted(cc *mcfgv1.ControllerConfig) error {
	if cc.Generation != cc.Status.ObservedGeneration {
		return fmt.Errorf("status for ControllerConfig %s is being reported for %d, expecting it for %d", cc.Name, cc.Status.ObservedGeneration, cc.Generation)
	}
	is := func(kind mcfgv1.ControllerConfigStatusConditionType) bool { return mco.TemplatesAre(cc, kind) }
	completed, running, failing := is(mcfgv1.TemplateControllerCompleted), is(mcfgv1.TemplateControllerRunning), is(mcfgv1.TemplateControllerFailing)
	if !completed || running || failing {
		return fmt.Errorf("ControllerConfig has not completed: completed(%t) running(%t) failing(%t)", completed, running, failing)
	}
	return nil
}

// reportTemplates writes the outcome of the template producer to the ControllerConfig.
func (r *producerRunner) reportTemplates(ctx context.Context, stored *mcfgv1.ControllerConfig, outcome error) error {
	progress := fmt.Sprintf("towards (%d) generation using controller version %s", stored.Generation, r.profile.Payload.OperatorVersion)
	completed, failing := "sync completed "+progress, ""
	if outcome != nil {
		completed, failing = "", fmt.Sprintf("failed to syncing %s: %v", progress, outcome)
	}
	// Each of these conditions is True exactly when it has something to say.
	condition := func(kind mcfgv1.ControllerConfigStatusConditionType, message string) mcfgv1.ControllerConfigStatusCondition {
		c := mcfgv1.ControllerConfigStatusCondition{Type: kind, Status: conditionStatus(message != ""), Message: message, LastTransitionTime: metav1.NewTime(r.Clock.Now())}
		for _, old := range stored.Status.Conditions {
			if old.Type == kind && old.Status == c.Status {
				c.LastTransitionTime = old.LastTransitionTime
			}
		}
		return c
	}
	cc := stored.DeepCopy()
	cc.Status.ObservedGeneration = cc.Generation
	cc.Status.Conditions = []mcfgv1.ControllerConfigStatusCondition{
		condition(mcfgv1.TemplateControllerRunning, ""),
		condition(mcfgv1.TemplateControllerCompleted, completed),
		condition(mcfgv1.TemplateControllerFailing, failing),
	}
	if mco.Equal(&cc.Status, &stored.Status) {
		return nil
	}
	return r.Client.Status().Update(ctx, cc)
}

// reportVerdicts tells each KubeletConfig or ContainerRuntimeConfig whether it took effect.
func (r *producerRunner) reportVerdicts(ctx context.Context, inputs mco.Objects, refused map[string]error, outcome error) error {
	var errs []error
	for _, input := range inputs {
		if !r.getsVerdict(input) {
			continue
		}
		verdict := cmp.Or(refused[input.GetName()], outcome)
		if verdict == nil && !selectsAPool(input, mco.All[*mcfgv1.MachineConfigPool](inputs)) {
			verdict = fmt.Errorf("could not find any MachineConfigPool set for %s", r.traits.reportsOn.Name())
		}
		updated := withVerdict(input, verdict, metav1.NewTime(r.Clock.Now()))
		if updated == nil {
			continue
		}
		if verdict != nil {
			r.Logf("Error syncing %s: %v", mco.RefOf(input), verdict)
		}
		errs = append(errs, r.Client.Status().Update(ctx, updated))
	}
	return errors.Join(errs...)
}

func selectsAPool(input client.Object, pools []*mcfgv1.MachineConfigPool) bool {
	var selector *metav1.LabelSelector
	switch input := input.(type) {
	case *mcfgv1.KubeletConfig:
		selector = input.Spec.MachineConfigPoolSelector
	case *mcfgv1.ContainerRuntimeConfig:
		selector = input.Spec.MachineConfigPoolSelector
	}
	return slices.ContainsFunc(pools, func(pool *mcfgv1.MachineConfigPool) bool { return mco.Selects(selector, pool) })
}

// withVerdict returns a copy of input with the verdict as its status, or nil if it has that already.
func withVerdict(input client.Object, verdict error, now metav1.Time) client.Object {
	// Upstream's Failure condition is False when there is a failure.
	kind, status, message := "Success", corev1.ConditionTrue, "Success"
	if verdict != nil {
		kind, status, message = "Failure", corev1.ConditionFalse, "Error: "+verdict.Error()
	}
	switch updated := mco.Copy(input).(type) {
	case *mcfgv1.KubeletConfig:
		if old := updated.Status; old.ObservedGeneration != updated.Generation || len(old.Conditions) != 1 || old.Conditions[0].Message != message {
			updated.Status = mcfgv1.KubeletConfigStatus{ObservedGeneration: updated.Generation, Conditions: []mcfgv1.KubeletConfigCondition{
				{Type: mcfgv1.KubeletConfigStatusConditionType(kind), Status: status, Message: message, LastTransitionTime: now},
			}}
			return updated
		}
	case *mcfgv1.ContainerRuntimeConfig:
		if old := updated.Status; old.ObservedGeneration != updated.Generation || len(old.Conditions) != 1 || old.Conditions[0].Message != message {
			updated.Status = mcfgv1.ContainerRuntimeConfigStatus{ObservedGeneration: updated.Generation, Conditions: []mcfgv1.ContainerRuntimeConfigCondition{
				{Type: mcfgv1.ContainerRuntimeConfigStatusConditionType(kind), Status: status, Message: message, LastTransitionTime: now},
			}}
			return updated
		}
	}
	return nil
}
