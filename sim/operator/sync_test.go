package operator

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/release"
)

func TestEveryReleaseInstallsAndUpgradesFromTheOneBefore(t *testing.T) {
	names := release.Names()
	for i, name := range names[1:] {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			old, p := profile(t, names[i]), profile(t, name)
			c := newCluster(t).install(old)
			c.want("time to install", c.settle() < time.Minute, true)
			c.wantHealthy(old.Payload.Version)

			c.upgrade(p)
			c.want("time to upgrade", c.settle() < time.Minute, true)
			c.wantHealthy(p.Payload.Version)
			var daemon appsv1.DaemonSet
			must.Do(c.T, c.Client.Get(t.Context(), client.ObjectKey{Namespace: mco.Namespace, Name: mco.DaemonName}, &daemon))
			c.want("daemon", daemon.Spec.Template.Spec.Containers[0].Image, fmt.Sprintf("%s@sha256:%x", mco.DaemonName, sha256.Sum256(p.DaemonJSON())))

			settled := maps.Clone(c.seen)
			c.start(p)
			c.settle()
			c.want("a restart writes nothing", maps.Equal(settled, c.seen), true)
		})
	}
}

func TestMastersOnAConfigThatTheClusterLacks(t *testing.T) {
	const (
		node     = `Node master-%d is reporting: \"machineconfig.machineconfiguration.openshift.io \\\"B\\\" not found\"`
		outdated = "timed out waiting for the condition during syncRequiredMachineConfigPools: pool master has not progressed to latest configuration: configuration status for pool master is empty"
		counts   = "master is not ready, retrying. Status: (pool degraded: true total: 3, ready 0, updated: 0, unavailable: 3"
		blocked  = "False|DegradedPool|One or more machine config pools are degraded, please see `oc get mcp` for further details and resolve before upgrading"
	)
	nodes := fmt.Sprintf(node+", "+node+", "+node, 0, 1, 2)
	summary := `: pool is degraded because nodes fail with "3 nodes are reporting degraded status on sync": "` + nodes + `", retrying`
	for _, tt := range []struct {
		release                                       string
		minutes                                       int
		degraded, progressing, available, upgradeable string
		extension                                     []string
	}{
		{"4.1", 10, "Failed to resync V because: " + outdated + ", retrying",
			"Cluster is bootstrapping V", "False||Cluster not available for V", "||", []string{"lastSyncError", "worker"}},
		{"4.2", 10, "Failed to resync V because: " + outdated + summary,
			"Cluster is bootstrapping V", "False||Cluster not available for V", "True|AsExpected|", []string{"lastSyncError", "worker"}},
		{"4.6", 10, "Unable to apply V: " + outdated + summary,
			"Working towards V", "False||Cluster not available for V", "True|AsExpected|", []string{"lastSyncError", "master", "worker"}},
		{"4.9", 10, "Unable to apply V: timed out waiting for the condition during syncRequiredMachineConfigPools: error pool " + counts + ")",
			"Working towards V", "True||Cluster has deployed []", blocked, []string{"lastSyncError", "master", "worker"}},
		{"4.12", 10, "Unable to apply V: error during syncRequiredMachineConfigPools: [timed out waiting for the condition, error pool " + counts + ")]",
			"Working towards V", "True|AsExpected|Cluster has deployed []", blocked, []string{"lastSyncError", "master", "worker"}},
		{"4.20", 30, "Unable to apply V: error during syncRequiredMachineConfigPools: [context deadline exceeded, error MachineConfigPool " + counts +
			", reason: " + strings.NewReplacer(`\\\"`, `\"`, `\"`, `"`).Replace(nodes) + ")]",
			"Working towards V", "True|AsExpected|Cluster has deployed []", blocked, []string{"lastSyncError", "master", "worker"}},
	} {
		t.Run(tt.release, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t).install(profile(t, tt.release, []byte(`{"payload":{"version":"V"}}`)))
			for i := range 3 {
				master := newNode(fmt.Sprint("master-", i), mco.Master, "B", "B", mco.StateDegraded)
				master.Annotations[mco.Reason] = configNotFound("B").Error()
				c.put(master)
			}
			c.want("minutes to settle", int(c.settle().Minutes()), tt.minutes)
			c.want("Degraded", c.condition(configv1.OperatorDegraded), "True|RequiredPoolsFailed|"+tt.degraded)
			c.want("Progressing", c.condition(configv1.OperatorProgressing), "True||"+tt.progressing)
			c.want("Available", c.condition(configv1.OperatorAvailable), tt.available)
			c.want("Upgradeable", c.condition(configv1.OperatorUpgradeable), tt.upgradeable)
			var extension map[string]string
			must.Do(c.T, json.Unmarshal(find[configv1.ClusterOperator](c, mco.ClusterOperatorName).Status.Extension.Raw, &extension))
			c.want("extension", slices.Sorted(maps.Keys(extension)), tt.extension)
			c.want("desired config", find[corev1.Node](c, "master-0").Annotations[mco.DesiredConfig], "B")

			for i := range 3 {
				c.put(newNode(fmt.Sprint("master-", i), mco.Master, c.target(mco.Master), c.target(mco.Master), mco.StateDone))
			}
			c.settle()
			c.wantHealthy("V")
		})
	}
}

func TestDegradedWorkersFailTheOperatorOnlyInLaterReleases(t *testing.T) {
	for name, want := range map[string]string{"4.6": "False", "4.7": "True"} {
		c := newCluster(t).install(profile(t, name))
		c.settle()
		c.put(newNode("worker-0", mco.Worker, "old", "new", mco.StateDegraded))
		c.settle()
		status, _, _ := strings.Cut(c.condition(configv1.OperatorDegraded), "|")
		c.want("Degraded in "+name, status, want)
	}
}

func TestAPausedRequiredPoolFailsAtOnce(t *testing.T) {
	c := newCluster(t).install(profile(t, "4.12"))
	c.settle()
	master := c.pool(mco.Master)
	master.Spec.Paused = true
	c.put(master, newNode("master-0", mco.Master, "old", "old", mco.StateDone))
	c.want("no wait", c.settle() < time.Minute, true)
	c.want("Degraded", c.condition(configv1.OperatorDegraded),
		"True|RequiredPoolsFailed|Failed to resync 4.12.0 because: Required MachineConfigPool 'master' is paused and can not sync until it is unpaused")
	c.want("Progressing", c.condition(configv1.OperatorProgressing), "False||Error while reconciling 4.12.0")
}

func TestAnUpgradeKeepsTheOldVersionUntilTheMastersFollow(t *testing.T) {
	c := newCluster(t).install(profile(t, "4.11"))
	c.settle()
	old := c.target(mco.Master)
	c.put(newNode("master-0", mco.Master, old, old, mco.StateDone))
	c.upgrade(profile(t, "4.12"))
	c.settle()
	c.want("Available", c.condition(configv1.OperatorAvailable), "True|AsExpected|Cluster has deployed [{operator 4.11.0}]")
	c.want("Degraded", strings.Contains(c.condition(configv1.OperatorDegraded), "controller version mismatch for "+old), true)

	c.put(newNode("master-0", mco.Master, c.target(mco.Master), c.target(mco.Master), mco.StateDone))
	c.settle()
	c.wantHealthy("4.12.0")
}

func TestAMissingInputFailsThePassUntilItIsBack(t *testing.T) {
	c := newCluster(t).install(profile(t, "4.12"))
	c.settle()
	infra := find[configv1.Infrastructure](c, mco.Singleton)
	c.remove(infra)
	c.settle()
	c.want("Available", strings.HasPrefix(c.condition(configv1.OperatorAvailable), "False|RenderConfigFailed|"), true)
	c.put(infra)
	c.settle()
	c.wantHealthy("4.12.0")
}

func TestFieldsLeftOutOfUpdates(t *testing.T) {
	for name, want := range map[string]bool{"4.3": false, "4.5": true} {
		c := newCluster(t).install(profile(t, name))
		c.settle()
		c.put(&corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Namespace: mco.ConfigNamespace, Name: "user-ca-bundle"},
			Data:       map[string]string{"ca-bundle.crt": "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"},
		})
		c.settle()
		c.want("bundle arrives in "+name, len(find[mcfgv1.ControllerConfig](c, mco.ControllerConfigName).Spec.AdditionalTrustBundle) > 0, want)
	}
	if err := copyField(&mcfgv1.ControllerConfigSpec{}, &mcfgv1.ControllerConfigSpec{}, "nonsense"); err == nil {
		t.Error("an unknown field was accepted")
	}
}

func TestGateStatusFollowsOnlyChangesOfTheSpec(t *testing.T) {
	p := profile(t, "4.16")
	c := newCluster(t).install(p)
	gate := find[configv1.FeatureGate](c, mco.Singleton)
	gate.Status.FeatureGates[0].Enabled = []configv1.FeatureGateAttributes{{Name: "Skewed"}}
	c.put(gate)
	c.start(p)
	c.settle()
	c.want("status", find[configv1.FeatureGate](c, mco.Singleton).Status, gate.Status)

	gate.Spec.FeatureSet = configv1.TechPreviewNoUpgrade
	c.put(gate)
	c.settle()
	c.want("gates resolved", len(find[configv1.FeatureGate](c, mco.Singleton).Status.FeatureGates[0].Enabled) > 1, true)
}
