package host

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
)

// fakeNodeTaint keeps real workloads off a node that can run none.
const fakeNodeTaint = "mcosim.dev/fake-node"

// startKubelet registers the Node if there is none, and reports it ready in this boot.
func (b *Boot) startKubelet(ctx context.Context) (machine.StepResult, error) {
	kubeconfig, ok := b.host.disk.read(mco.KubeconfigPath)
	if !ok {
		return machine.StepResult{}, refuse(mco.KubeconfigPath, syscall.ENOENT)
	}
	var err error
	if b.api, err = b.hardware.Connect(kubeconfig.Contents); err != nil {
		return machine.StepResult{}, fmt.Errorf("%s: %w", mco.KubeconfigPath, err)
	}
	node := &corev1.Node{}
	if err = b.called(b.api.Get(ctx, client.ObjectKey{Name: b.host.Name()}, node)); apierrors.IsNotFound(err) {
		err = b.register(ctx)
	}
	if err == nil {
		node, err = b.reportReady(ctx)
	}
	if err != nil {
		return machine.StepResult{}, err
	}
	if !b.host.state.Joined {
		b.host.state.Joined = true
		b.host.saveState()
	}
	b.failures = 0
	return machine.StepResult{Next: machine.StepAwaitDaemon, Wait: machine.WaitBusy, LastWrite: node.ResourceVersion}, nil
}

// called passes on the error of an API call, and notes if no server answered at all.
func (b *Boot) called(err error) error {
	if machine.Unreachable(err) {
		b.fatal = err
	}
	return err
}

func (b *Boot) register(ctx context.Context) error {
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name: b.host.spec.Name, Labels: maps.Clone(b.host.spec.Labels),
			// Every kubelet sets this, and the real node controller crashes on a Node with no annotations.
			Annotations: map[string]string{"volumes.kubernetes.io/controller-managed-attach-detach": "true"},
		},
		Spec: corev1.NodeSpec{Taints: []corev1.Taint{{Key: fakeNodeTaint, Effect: corev1.TaintEffectNoSchedule}}},
	}
	if err := b.called(b.api.Create(ctx, node)); err != nil {
		return fmt.Errorf("unable to register node: %w", err)
	}
	b.host.Logf("Successfully registered node %s", b.host.spec.Name)
	return nil
}

func (b *Boot) reportReady(ctx context.Context) (*corev1.Node, error) {
	type nodeInfo struct {
		BootID  string `json:"bootID"`
		OSImage string `json:"osImage"`
		Kubelet string `json:"kubeletVersion"`
	}
	type status struct {
		Conditions []corev1.NodeCondition `json:"conditions"`
		NodeInfo   nodeInfo               `json:"nodeInfo"`
	}
	now := metav1.NewTime(b.host.now)
	patch, err := json.Marshal(map[string]status{"status": {
		NodeInfo: nodeInfo{BootID: b.host.state.BootID, OSImage: b.host.state.Booted.Image, Kubelet: b.host.state.Booted.OS.Kubelet},
		Conditions: []corev1.NodeCondition{{
			Type: corev1.NodeReady, Status: corev1.ConditionTrue, LastHeartbeatTime: now, LastTransitionTime: now,
			Reason: "KubeletReady", Message: "kubelet is posting ready status",
		}},
	}})
	if err != nil {
		return nil, err
	}
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: b.host.Name()}}
	return node, b.called(b.api.Status().Patch(ctx, node, client.RawPatch(types.MergePatchType, patch)))
}

// Heartbeat is the kubelet's nth report, in this boot, that nothing has changed.
func (h *Host) Heartbeat(ctx context.Context, api client.Client, n int) error {
	at := h.now.Add(time.Duration(n) * time.Second).UTC().Format(time.RFC3339)
	patch := fmt.Appendf(nil, `{"status": {"conditions": [{"type": "Ready", "lastHeartbeatTime": %q}]}}`, at)
	return api.Status().Patch(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: h.Name()}}, client.RawPatch(types.StrategicMergePatchType, patch))
}
