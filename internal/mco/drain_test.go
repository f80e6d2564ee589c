package mco

import (
	"context"
	"errors"
	"net"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
)

func TestCordonWritesOnlyChanges(t *testing.T) {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "n"}}
	c := fake.NewClientBuilder().WithObjects(node).Build()
	for _, step := range []struct{ on, writes bool }{{false, false}, {true, true}, {true, false}, {false, true}} {
		version := node.ResourceVersion
		if err := Cordon(t.Context(), c, "n", step.on); err != nil {
			t.Fatal(err)
		}
		if err := c.Get(t.Context(), client.ObjectKeyFromObject(node), node); err != nil {
			t.Fatal(err)
		}
		if wrote := node.ResourceVersion != version; node.Spec.Unschedulable != step.on || wrote != step.writes {
			t.Errorf("%+v: unschedulable = %t, wrote = %t", step, node.Spec.Unschedulable, wrote)
		}
	}
	if err := Cordon(t.Context(), c, "absent", true); !apierrors.IsNotFound(err) {
		t.Errorf("cordoning an absent node: %v", err)
	}
}

func TestEvict(t *testing.T) {
	pod := func(name, node string) *corev1.Pod {
		return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "apps", Name: name}, Spec: corev1.PodSpec{NodeName: node}}
	}
	daemon, mirror := pod("daemon", "n"), pod("mirror", "n")
	daemon.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(daemon, corev1.SchemeGroupVersion.WithKind("DaemonSet"))}
	mirror.Annotations = map[string]string{corev1.MirrorPodAnnotationKey: "hash"}

	budget, reachable := true, false
	c := fake.NewClientBuilder().
		WithObjects(daemon, mirror, pod("guarded", "n"), pod("plain", "n"), pod("elsewhere", "other")).
		WithIndex(&corev1.Pod{}, "spec.nodeName", func(o client.Object) []string { return []string{o.(*corev1.Pod).Spec.NodeName} }).
		WithInterceptorFuncs(interceptor.Funcs{
			SubResourceCreate: func(ctx context.Context, c client.Client, name string, pod, eviction client.Object, _ ...client.SubResourceCreateOption) error {
				if grace := *eviction.(*policyv1.Eviction).DeleteOptions.GracePeriodSeconds; grace != 0 {
					t.Errorf("grace period = %d", grace)
				}
				if !reachable {
					return &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
				}
				if budget && pod.GetName() == "guarded" {
					return apierrors.NewTooManyRequests("disruption budget", 0)
				}
				return c.SubResource(name).Create(ctx, pod, eviction)
			},
		}).Build()
	wantPods := func(want ...string) {
		t.Helper()
		var pods corev1.PodList
		if err := c.List(t.Context(), &pods); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, pod := range pods.Items {
			got = append(got, pod.Name)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("pods (-want +got):\n%s", diff)
		}
	}

	if err := Evict(t.Context(), c, "n"); !errors.As(err, new(net.Error)) {
		t.Errorf("without a server: %v", err)
	}

	reachable = true
	if err := Evict(t.Context(), c, "n"); err == nil || !strings.Contains(err.Error(), `pods/"guarded" -n "apps": disruption budget`) {
		t.Errorf("with a budget: %v", err)
	}
	wantPods("daemon", "elsewhere", "guarded", "mirror")

	budget = false
	if err := Evict(t.Context(), c, "n"); err != nil {
		t.Errorf("without a budget: %v", err)
	}
	wantPods("daemon", "elsewhere", "mirror")
}
