package controlplane

import (
	"context"
	"testing"

	"github.com/google/go-cmp/cmp"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/dev/testhost"
	"github.com/mcosim/mcosim/internal/loopback"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
)

type backend struct {
	ControlPlane
	client client.Client
	core   kubernetes.Interface
}

var extraKind = &mco.Kind{GVK: mcfgv1.GroupVersion.WithKind("MachineOSConfig"), Plural: "machineosconfigs", HasStatus: true}

func startBackend(t *testing.T, start func(context.Context, Options) (ControlPlane, error)) backend {
	t.Helper()
	plane, err := start(t.Context(), Options{Owner: testhost.Owner(t), Progress: t.Output(), ExtraKinds: []*mco.Kind{extraKind}})
	must.Do(t, err)
	t.Cleanup(func() { must.Do(t, plane.Close()) })
	c, err := loopback.Connect(plane.NodeKubeconfig())
	must.Do(t, err)
	return backend{plane, c, kubernetes.NewForConfigOrDie(plane.Config())}
}

// conform runs what every backend must pass, and then its own checks.
func conform(t *testing.T, b backend, own ...check) {
	for _, check := range append([]check{
		{"Reset removes an object of every kind", resetRemovesEveryKind},
		{"Reset keeps the cluster's own objects", resetKeepsOwnObjects},
		{"status is a subresource", statusIsSubresource},
		{"kubectl sees OpenShift's columns and short names", looksLikeOpenShift},
		{"a component finds its kinds", servesExtraKinds},
		{"a drain evicts pods", drainEvicts},
	}, own...) {
		t.Run(check.name, func(t *testing.T) {
			must.Do(t, b.Reset(t.Context()))
			check.run(t, b)
		})
	}
}

type check struct {
	name string
	run  func(*testing.T, backend)
}

func caseMeta(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{mco.CaseLabel: "true"}}
}

func podSpec(node string) corev1.PodSpec {
	return corev1.PodSpec{NodeName: node, Containers: []corev1.Container{{Name: "app", Image: "app.invalid/app"}}}
}

func resetRemovesEveryKind(t *testing.T, b backend) {
	var made []client.Object
	for _, kind := range mco.Kinds() {
		object := kind.New()
		object.SetName("leftover")
		object.SetLabels(map[string]string{mco.CaseLabel: "true"})
		object.SetFinalizers([]string{"example.com/never"})
		if kind.Namespaced {
			object.SetNamespace(mco.SystemNamespace)
		}
		if pod, ok := object.(*corev1.Pod); ok {
			pod.Spec = podSpec("leftover")
		}
		if set, ok := object.(*appsv1.DaemonSet); ok {
			set.Spec.Template = corev1.PodTemplateSpec{ObjectMeta: caseMeta("", ""), Spec: podSpec("absent")}
			set.Spec.Selector = &metav1.LabelSelector{MatchLabels: set.Spec.Template.Labels}
		}
		must.Do(t, b.client.Create(t.Context(), object))
		made = append(made, object)
	}
	must.Do(t, b.Reset(t.Context()))
	for _, object := range made {
		if err := b.client.Get(t.Context(), client.ObjectKeyFromObject(object), object); !apierrors.IsNotFound(err) {
			t.Errorf("getting the %T after Reset: %v, want not found", object, err)
		}
	}
}

func resetKeepsOwnObjects(t *testing.T, b backend) {
	own := []client.Object{&corev1.ConfigMap{}}
	key := client.ObjectKey{Namespace: mco.SystemNamespace, Name: "kube-apiserver-legacy-service-account-token-tracking"}
	must.Do(t, await(t.Context(), probeInterval, func() error { return b.client.Get(t.Context(), key, own[0]) }))
	for _, list := range []client.ObjectList{&corev1.NodeList{}, &corev1.PodList{}} {
		must.Do(t, b.client.List(t.Context(), list))
		items, err := meta.ExtractList(list)
		must.Do(t, err)
		for _, item := range items {
			own = append(own, item.(client.Object))
		}
	}
	must.Do(t, b.Reset(t.Context()))
	for _, object := range own {
		uid := object.GetUID()
		must.Do(t, b.client.Get(t.Context(), client.ObjectKeyFromObject(object), object))
		if object.GetUID() != uid {
			t.Errorf("%s was made anew", object.GetName())
		}
	}
	for _, name := range namespaces() {
		_, err := b.core.CoreV1().Namespaces().Get(t.Context(), name, metav1.GetOptions{})
		must.Do(t, err)
	}
}

func statusIsSubresource(t *testing.T, b backend) {
	pool := &mcfgv1.MachineConfigPool{ObjectMeta: caseMeta("", "worker")}
	must.Do(t, b.client.Create(t.Context(), pool))
	pool.Status.MachineCount, pool.Spec.Paused = 3, true
	must.Do(t, b.client.Status().Update(t.Context(), pool))
	var stored mcfgv1.MachineConfigPool
	must.Do(t, b.client.Get(t.Context(), client.ObjectKeyFromObject(pool), &stored))
	if stored.Status.MachineCount != 3 || stored.Spec.Paused || stored.Generation != 1 {
		t.Errorf("a status update left count %d, paused %t and generation %d", stored.Status.MachineCount, stored.Spec.Paused, stored.Generation)
	}
}

func looksLikeOpenShift(t *testing.T, b backend) {
	pool := &mcfgv1.MachineConfigPool{ObjectMeta: caseMeta("", "worker")}
	must.Do(t, b.client.Create(t.Context(), pool))
	pool.Status = mcfgv1.MachineConfigPoolStatus{MachineCount: 3, ReadyMachineCount: 2, UpdatedMachineCount: 1}
	pool.Status.Configuration.Name = "rendered-worker-1"
	pool.Status.Conditions = []mcfgv1.MachineConfigPoolCondition{
		{Type: "Degraded", Status: "Unknown"}, {Type: "Updating", Status: "True"}, {Type: "Updated", Status: "False"},
	}
	must.Do(t, b.client.Status().Update(t.Context(), pool))

	var table metav1.Table
	must.Do(t, b.core.CoreV1().RESTClient().Get().AbsPath("/apis", mcfgv1.GroupVersion.String(), "machineconfigpools").
		SetHeader("Accept", "application/json;as=Table;g=meta.k8s.io;v=v1").Do(t.Context()).Into(&table))
	want := []any{"worker", "rendered-worker-1", "False", "True", "Unknown", int64(3), int64(2), int64(1), int64(0)}
	if diff := cmp.Diff(want, table.Rows[0].Cells[:len(want)]); diff != "" {
		t.Errorf("row (-want +got):\n%s", diff)
	}

	resources, err := b.core.Discovery().ServerResourcesForGroupVersion(mcfgv1.GroupVersion.String())
	must.Do(t, err)
	shortNames := map[string][]string{}
	for _, resource := range resources.APIResources {
		shortNames[resource.Name] = resource.ShortNames
	}
	if got := shortNames["machineconfigpools"]; !cmp.Equal(got, []string{"mcp"}) {
		t.Errorf("short names of pools = %q", got)
	}
}

func servesExtraKinds(t *testing.T, b backend) {
	for _, path := range []string{
		"/apis/machineconfiguration.openshift.io/v1/machineosconfigs",
		"/apis/coordination.k8s.io/v1/leases",
		"/apis/apps/v1/daemonsets",
	} {
		if err := b.core.CoreV1().RESTClient().Get().AbsPath(path).Do(t.Context()).Error(); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

// runPod puts a ready pod on a new node, in a namespace that nobody has made.
func runPod(t *testing.T, b backend) *corev1.Pod {
	node := &corev1.Node{ObjectMeta: caseMeta("", "worker-0")}
	must.Do(t, b.client.Create(t.Context(), node))
	must.Do(t, b.client.Status().Patch(t.Context(), node, client.RawPatch("application/merge-patch+json",
		[]byte(`{"status":{"conditions":[{"type":"Ready","status":"True"}]}}`))))
	pod := &corev1.Pod{ObjectMeta: caseMeta("shop", "web"), Spec: podSpec(node.Name)}
	must.Do(t, b.client.Create(t.Context(), pod))
	pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}}
	must.Do(t, b.client.Status().Update(t.Context(), pod))
	return pod
}

func drainEvicts(t *testing.T, b backend) {
	pod := runPod(t, b)
	must.Do(t, mco.Evict(t.Context(), b.client, pod.Spec.NodeName))
	if err := b.client.Get(t.Context(), client.ObjectKeyFromObject(pod), pod); !apierrors.IsNotFound(err) {
		t.Errorf("getting the evicted pod: %v, want not found", err)
	}
}

func budgetFor(pod *corev1.Pod) *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{
		ObjectMeta: caseMeta(pod.Namespace, pod.Name),
		Spec: policyv1.PodDisruptionBudgetSpec{
			MinAvailable: new(intstr.FromInt32(1)),
			Selector:     &metav1.LabelSelector{MatchLabels: pod.Labels},
		},
	}
}
