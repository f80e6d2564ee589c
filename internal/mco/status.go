package mco

import (
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// PoolIs reports whether a pool's condition is true.
func PoolIs(pool *mcfgv1.MachineConfigPool, kind mcfgv1.MachineConfigPoolConditionType) bool {
	return slices.ContainsFunc(pool.Status.Conditions, func(c mcfgv1.MachineConfigPoolCondition) bool {
		return c.Type == kind && c.Status == corev1.ConditionTrue
	})
}

// TemplatesAre reports whether a condition is true of the ControllerConfig as it now stands.
func TemplatesAre(cc *mcfgv1.ControllerConfig, kind mcfgv1.ControllerConfigStatusConditionType) bool {
	return cc.Status.ObservedGeneration == cc.Generation && slices.ContainsFunc(cc.Status.Conditions, func(c mcfgv1.ControllerConfigStatusCondition) bool {
		return c.Type == kind && c.Status == corev1.ConditionTrue
	})
}

// Selector reads a selector as the controller does: one that is absent, empty or invalid selects nothing.
func Selector(selector *metav1.LabelSelector) labels.Selector {
	compiled, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil || compiled.Empty() {
		return labels.Nothing()
	}
	return compiled
}

// Selects reports whether a selector selects an object.
func Selects(selector *metav1.LabelSelector, object metav1.Object) bool {
	return Selector(selector).Matches(labels.Set(object.GetLabels()))
}
