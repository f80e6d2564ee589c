package mco

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// OutstandingDrain returns the request, if any, that the node's daemon has made of the
// drain controller and that has not been carried out.
func OutstandingDrain(node *corev1.Node) string {
	if desired := node.Annotations[DesiredDrain]; desired != node.Annotations[LastAppliedDrain] {
		return desired
	}
	return ""
}

// Cordon marks the node unschedulable, or schedulable again. It writes only if
// that is a change.
func Cordon(ctx context.Context, c client.Client, node string, on bool) error {
	var stored corev1.Node
	if err := c.Get(ctx, client.ObjectKey{Name: node}, &stored); err != nil {
		return err
	}
	if stored.Spec.Unschedulable == on {
		return nil
	}
	patch := fmt.Appendf(nil, `{"spec":{"unschedulable":%t}}`, on)
	return c.Patch(ctx, &stored, client.RawPatch(types.MergePatchType, patch))
}

// Evict makes one attempt to evict every pod that a drain removes from the node.
// It returns an error for each that remains, such as one that a
// PodDisruptionBudget protects.
func Evict(ctx context.Context, c client.Client, node string) error {
	var pods corev1.PodList
	if err := c.List(ctx, &pods, client.MatchingFields{"spec.nodeName": node}); err != nil {
		return fmt.Errorf("listing the pods of node %s: %w", node, err)
	}
	var refusals []error
	for i := range pods.Items {
		pod := &pods.Items[i]
		if boundToNode(pod) {
			continue
		}
		err := client.IgnoreNotFound(evict(ctx, c, pod))
		if err == nil {
			continue
		}
		err = fmt.Errorf("error when evicting pods/%q -n %q: %w", pod.Name, pod.Namespace, err)
		// An aggregate would hide from errors.As that the server did not answer.
		if _, answered := errors.AsType[*apierrors.StatusError](err); !answered {
			return err
		}
		refusals = append(refusals, err)
	}
	return utilerrors.NewAggregate(refusals)
}

// boundToNode reports whether the pod would only come back on the same node.
func boundToNode(pod *corev1.Pod) bool {
	_, mirror := pod.Annotations[corev1.MirrorPodAnnotationKey]
	owner := metav1.GetControllerOf(pod)
	return mirror || owner != nil && owner.Kind == "DaemonSet"
}

// evict allows no grace period, since no kubelet is there to confirm that the pod has stopped.
func evict(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	return c.SubResource("eviction").Create(ctx, pod, &policyv1.Eviction{
		ObjectMeta:    metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name},
		DeleteOptions: metav1.NewDeleteOptions(0),
	})
}
