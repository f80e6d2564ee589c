package controlplane

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationapply "k8s.io/client-go/applyconfigurations/coordination/v1"
	metaapply "k8s.io/client-go/applyconfigurations/meta/v1"

	"github.com/mcosim/mcosim/internal/mco"
)

const (
	// A node is marked unreachable when its lease is 40 s old.
	heartbeatInterval = 5 * time.Second
	heartbeatTimeout  = 20 * time.Second
	// missedHeartbeats in a row mean that the cluster is gone.
	missedHeartbeats = 3
)

// heartbeat renews the fake nodes' leases, which they cannot do themselves:
// they run in virtual time, and the node lifecycle controller in real time.
func (p *kindPlane) heartbeat(ctx context.Context) {
	ticker := time.NewTicker(heartbeatInterval)
	defer ticker.Stop()
	for missed := 0; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		err := p.renewLeases(ctx)
		if missed++; err == nil || ctx.Err() != nil {
			missed = 0
		}
		if missed == missedHeartbeats {
			p.lost <- failure("lost the kind cluster", err)
			return
		}
	}
}

func (p *kindPlane) renewLeases(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, heartbeatTimeout)
	defer cancel()
	nodes, err := p.metadata.Resource(corev1.SchemeGroupVersion.WithResource("nodes")).
		List(ctx, metav1.ListOptions{LabelSelector: mco.CaseLabel + "=true"})
	if err != nil {
		return err
	}
	for _, node := range nodes.Items {
		lease := coordinationapply.Lease(node.Name, corev1.NamespaceNodeLease).
			WithOwnerReferences(metaapply.OwnerReference().WithAPIVersion("v1").WithKind("Node").WithName(node.Name).WithUID(node.UID)).
			WithSpec(coordinationapply.LeaseSpec().WithHolderIdentity(node.Name).WithRenewTime(metav1.NowMicro()))
		_, err := p.core.CoordinationV1().Leases(corev1.NamespaceNodeLease).Apply(ctx, lease, metav1.ApplyOptions{FieldManager: "mcosim"})
		if err != nil {
			return err
		}
	}
	return nil
}
