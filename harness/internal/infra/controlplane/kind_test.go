package controlplane

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/dev/testhost"
	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
)

func TestKind(t *testing.T) {
	testhost.Require(t, "kind")
	b := startBackend(t, StartKind)
	conform(t, b,
		check{"a disruption budget blocks a drain until it is lifted", budgetBlocksDrain},
		check{"fake nodes' leases are renewed", leasesAreRenewed})

	t.Run("a removed cluster is lost and leaves nothing", func(t *testing.T) {
		must.Do(t, b.ControlPlane.(*kindPlane).cleanup.Run())
		if err := <-b.Lost(); exit.CodeOf(err) != exit.Environment {
			t.Errorf("Lost yielded %v", err)
		}
		host, err := FindKindHost(t.Context(), Options{Owner: testhost.Owner(t)})
		must.Do(t, err)
		var volumes strings.Builder
		list := host.CLI.Command("volume", "ls", "--format", "{{.Labels}}")
		list.Stdout = &volumes
		must.Do(t, owner.Run(t.Context(), list))
		if cluster := clusterName(t, b); strings.Contains(volumes.String(), cluster) {
			t.Errorf("a volume of %s is left:\n%s", cluster, &volumes)
		}
	})
}

func clusterName(t *testing.T, b backend) string {
	config, err := clientcmd.Load(b.Kubeconfig())
	must.Do(t, err)
	return strings.TrimPrefix(config.CurrentContext, "kind-")
}

func TestKindWithoutItsImage(t *testing.T) {
	testhost.Require(t, "kind")
	_, err := StartKind(t.Context(), Options{Owner: testhost.Owner(t), KindImage: "localhost/absent:1"})
	if exit.CodeOf(err) != exit.Environment || !strings.Contains(err.Error(), "hack/kind-node-image.sh") {
		t.Errorf("got %v, want the cure for a missing image", err)
	}
}

func eventually(t *testing.T, unmet string, met func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	must.Do(t, await(ctx, 100*time.Millisecond, func() error {
		if !met() {
			return errors.New(unmet)
		}
		return nil
	}))
}

func budgetBlocksDrain(t *testing.T, b backend) {
	pod := runPod(t, b)
	budget := budgetFor(pod)
	must.Do(t, b.client.Create(t.Context(), budget))
	eventually(t, "the disruption controller has not counted the pod", func() bool {
		must.Do(t, b.client.Get(t.Context(), client.ObjectKeyFromObject(budget), budget))
		return budget.Status.CurrentHealthy == 1
	})
	if err := mco.Evict(t.Context(), b.client, pod.Spec.NodeName); err == nil || !strings.Contains(err.Error(), "disruption budget") {
		t.Fatalf("draining under a budget: %v", err)
	}
	must.Do(t, b.client.Delete(t.Context(), budget))
	must.Do(t, mco.Evict(t.Context(), b.client, pod.Spec.NodeName))
}

func leasesAreRenewed(t *testing.T, b backend) {
	must.Do(t, b.client.Create(t.Context(), &corev1.Node{ObjectMeta: caseMeta("", "worker-9")}))
	renewals := map[int64]bool{}
	eventually(t, "the lease was not renewed twice", func() bool {
		lease, err := b.core.CoordinationV1().Leases(corev1.NamespaceNodeLease).Get(t.Context(), "worker-9", metav1.GetOptions{})
		if err == nil {
			renewals[lease.Spec.RenewTime.UnixNano()] = true
		}
		return len(renewals) == 2
	})
}
