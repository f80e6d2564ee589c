package fakenode

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"syscall"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/mco"
)

// fakeNodeTaint keeps real workloads off a node that can run none.
const fakeNodeTaint = "mcosim.dev/fake-node"

// startKubelet registers the Node if there is none, and reports it ready in this boot.
func (m *machine) startKubelet(ctx context.Context) (StepResult, error) {
	kubeconfig, ok := m.disk.read(mco.KubeconfigPath)
	if !ok {
		return StepResult{}, refuse(mco.KubeconfigPath, syscall.ENOENT)
	}
	var err error
	if m.api, err = m.host.Connect(kubeconfig.Contents); err != nil {
		return StepResult{}, fmt.Errorf("%s: %w", mco.KubeconfigPath, err)
	}
	if err = m.refreshNode(ctx); apierrors.IsNotFound(err) {
		err = m.register(ctx)
	}
	if err == nil {
		err = m.reportReady(ctx)
	}
	if err != nil {
		return StepResult{}, err
	}
	if !m.record.Joined {
		m.record.Joined = true
		m.saveRecord()
	}
	m.failures = 0
	return then(stepAwaitDaemon), nil
}

func (m *machine) register(ctx context.Context) error {
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name: m.spec.Name, Labels: maps.Clone(m.spec.Labels),
			// Every kubelet sets this, and the real node controller crashes on a Node with no annotations.
			Annotations: map[string]string{"volumes.kubernetes.io/controller-managed-attach-detach": "true"},
		},
		Spec: corev1.NodeSpec{Taints: []corev1.Taint{{Key: fakeNodeTaint, Effect: corev1.TaintEffectNoSchedule}}},
	}
	if err := m.wrote(node, m.api.Create(ctx, node)); err != nil {
		return fmt.Errorf("unable to register node: %w", err)
	}
	m.logf("Successfully registered node %s", m.spec.Name)
	return nil
}

func (m *machine) reportReady(ctx context.Context) error {
	type nodeInfo struct {
		BootID  string `json:"bootID"`
		OSImage string `json:"osImage"`
		Kubelet string `json:"kubeletVersion"`
	}
	type status struct {
		Conditions []corev1.NodeCondition `json:"conditions"`
		NodeInfo   nodeInfo               `json:"nodeInfo"`
	}
	now := metav1.NewTime(m.now)
	patch, err := json.Marshal(map[string]status{"status": {
		NodeInfo: nodeInfo{BootID: m.record.BootID, OSImage: m.record.Booted.Image, Kubelet: m.record.Booted.OS.Kubelet},
		Conditions: []corev1.NodeCondition{{
			Type: corev1.NodeReady, Status: corev1.ConditionTrue, LastHeartbeatTime: now, LastTransitionTime: now,
			Reason: "KubeletReady", Message: "kubelet is posting ready status",
		}},
	}})
	if err != nil {
		return err
	}
	node := m.nodeRef()
	return m.wrote(node, m.api.Status().Patch(ctx, node, client.RawPatch(types.MergePatchType, patch)))
}
