package kubelet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/mco"
)

// A pod's appLabel has the name of its program, which is programPrefix and the name of the component.
const appLabel, programPrefix = "k8s-app", "machine-config-"

// retryAfter follows a failed write. Nearly all are conflicts, whose cause also wakes the kubelet.
const retryAfter = time.Second

// keepPods plays the workload controllers, the scheduler and each node's kubelet, for the operator's own pods.
func (k *Kubelet) keepPods(ctx context.Context) error {
	changed := make(chan struct{}, 1)
	wake := func(any) {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	var stores []toolscache.Store
	var synced []toolscache.InformerSynced
	follow := func(api toolscache.Getter, resource, namespace string, example runtime.Object) {
		store, informer := toolscache.NewInformerWithOptions(toolscache.InformerOptions{
			ListerWatcher: toolscache.NewListWatchFromClient(api, resource, namespace, fields.Everything()), ObjectType: example,
			Handler: toolscache.ResourceEventHandlerFuncs{AddFunc: wake, UpdateFunc: func(_, after any) { wake(after) }, DeleteFunc: wake},
		})
		stores, synced = append(stores, store), append(synced, informer.HasSynced)
		k.running.Go(func() { informer.RunWithContext(ctx) })
	}
	follow(k.api.CoreV1().RESTClient(), "nodes", "", &corev1.Node{})
	follow(k.api.CoreV1().RESTClient(), "pods", "", &corev1.Pod{})
	follow(k.api.AppsV1().RESTClient(), "daemonsets", mco.Namespace, &appsv1.DaemonSet{})
	follow(k.api.AppsV1().RESTClient(), "deployments", mco.Namespace, &appsv1.Deployment{})
	sync := func() error {
		var objects mco.Objects
		for _, store := range stores {
			for _, item := range store.List() {
				object, _ := item.(client.Object)
				objects = append(objects, object)
			}
		}
		slices.SortFunc(objects, mco.CompareNames)
		return k.sync(ctx, objects)
	}
	toolscache.WaitForCacheSync(ctx.Done(), synced...)
	if err := retry.OnError(retry.DefaultBackoff, apierrors.IsConflict, sync); err != nil {
		return fmt.Errorf("starting the pods: %w", err)
	}
	k.running.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-changed:
			}
			if sync() != nil {
				time.AfterFunc(retryAfter, func() { wake(nil) })
			}
		}
	})
	return nil
}

func (k *Kubelet) sync(ctx context.Context, objects mco.Objects) (err error) {
	nodes := mco.All[*corev1.Node](objects)
	for _, pod := range mco.All[*corev1.Pod](objects) {
		// A drain waits until the kubelet has confirmed the end of each pod.
		orphaned := pod.Namespace == mco.Namespace && pod.Spec.NodeName != "" && mco.Named(nodes, pod.Spec.NodeName) == nil
		if orphaned || pod.DeletionTimestamp != nil && len(pod.Finalizers) == 0 {
			now := metav1.DeleteOptions{GracePeriodSeconds: new(int64(0)), Preconditions: metav1.NewUIDPreconditions(string(pod.UID))}
			err = errors.Join(err, client.IgnoreNotFound(k.api.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, now)))
		}
	}
	var master *corev1.Node
	daemons := mco.FindIn[*appsv1.DaemonSet](objects, mco.Namespace, mco.DaemonName)
	for _, node := range nodes {
		if node.Labels[mco.CaseLabel] == "" {
			continue
		}
		err = errors.Join(err, k.advertise(ctx, node))
		if _, isMaster := node.Labels[mco.NodeRolePrefix+mco.Master]; isMaster && (master == nil || master.Spec.Unschedulable) {
			master = node
		}
		if daemons != nil {
			err = errors.Join(err, k.keepDaemon(ctx, objects, mco.PodOf(daemons, node.Name)))
		}
	}
	for _, name := range []string{programPrefix + "operator", programPrefix + "controller"} {
		if master != nil {
			_, failure := k.keep(ctx, objects, podOnMaster(objects, name, master.Name))
			err = errors.Join(err, failure)
		}
	}
	return err
}

// advertise tells the API server where a node's kubelet is.
func (k *Kubelet) advertise(ctx context.Context, node *corev1.Node) error {
	if node.Status.DaemonEndpoints.KubeletEndpoint.Port == k.port {
		return nil
	}
	patch := fmt.Appendf(nil, `{"status": {"addresses": [{"type": "InternalIP", "address": %q}], "daemonEndpoints": {"kubeletEndpoint": {"Port": %d}}}}`, address, k.port)
	_, err := k.api.CoreV1().Nodes().Patch(ctx, node.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
	return err
}

// podOnMaster makes up the pod if the model plays the operator, which deploys nothing.
func podOnMaster(objects mco.Objects, name, node string) *corev1.Pod {
	pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: name, Image: "mcosim"}}}}
	pod.Labels = map[string]string{appLabel: name}
	if deployment := mco.FindIn[*appsv1.Deployment](objects, mco.Namespace, name); deployment != nil {
		template := deployment.Spec.Template.DeepCopy()
		pod.ObjectMeta, pod.Spec = template.ObjectMeta, template.Spec
	}
	pod.Namespace, pod.Name, pod.Spec.NodeName = mco.Namespace, name, node
	return pod
}

// keepDaemon also restarts a daemon whose pod has been deleted.
func (k *Kubelet) keepDaemon(ctx context.Context, objects mco.Objects, wanted *corev1.Pod) error {
	pod, err := k.keep(ctx, objects, wanted)
	if err != nil {
		return err
	}
	node := pod.Spec.NodeName
	earlier := cmp.Or(k.daemonPods[node], pod.UID)
	if k.daemonPods[node] = pod.UID; earlier != pod.UID {
		return k.machines.RestartDaemon(ctx, node)
	}
	return nil
}

// keep creates a pod if need be, and reports it ready whenever its node is.
func (k *Kubelet) keep(ctx context.Context, objects mco.Objects, wanted *corev1.Pod) (pod *corev1.Pod, err error) {
	pods := k.api.CoreV1().Pods(wanted.Namespace)
	if pod = mco.FindIn[*corev1.Pod](objects, wanted.Namespace, wanted.Name); pod == nil {
		if pod, err = pods.Create(ctx, wanted, metav1.CreateOptions{}); err != nil {
			return nil, err
		}
	}
	ready := corev1.ConditionFalse
	if node := mco.Find[*corev1.Node](objects, pod.Spec.NodeName); node != nil && slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	}) {
		ready = corev1.ConditionTrue
	}
	if slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady && c.Status == ready }) {
		return pod, nil
	}
	pod = pod.DeepCopy()
	now := metav1.Now()
	pod.Status.Phase, pod.Status.ContainerStatuses = corev1.PodRunning, nil
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: ready, LastTransitionTime: now}}
	for _, container := range pod.Spec.Containers {
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, corev1.ContainerStatus{
			Name: container.Name, Image: container.Image, Ready: ready == corev1.ConditionTrue,
			State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now}},
		})
	}
	return pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
}
