package operator

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
)

func newPool(name, target string) *mcfgv1.MachineConfigPool {
	pool := &mcfgv1.MachineConfigPool{ObjectMeta: metav1.ObjectMeta{Name: name}}
	pool.Spec.NodeSelector, pool.Spec.Configuration.Name = selecting(mco.NodeRolePrefix+name, ""), target
	return pool
}

func rolloutCluster(t *testing.T, release string) *cluster {
	c := newCluster(t)
	c.controllers = []mco.Controller{newRollout(c.Env, profile(t, release)), newDrainer(c.Env)}
	return c
}

func TestPredicates(t *testing.T) {
	for _, tt := range []struct {
		name, current, desired, state string
		cordoned                      bool
		condition                     corev1.NodeCondition
		want                          string
		capacityUsed                  int
	}{
		{name: "at the target", current: "T", desired: "T", state: "Done", want: "updated ready"},
		{name: "awaiting its turn", current: "A", desired: "A", state: "Done"},
		{name: "unannotated", want: "unavailable", capacityUsed: 1},
		{name: "picked", current: "A", desired: "T", state: "Done", want: "unavailable", capacityUsed: 1},
		{name: "cordoned", current: "T", desired: "T", state: "Done", cordoned: true, want: "updated unavailable", capacityUsed: 1},
		{name: "not ready", current: "A", desired: "A", state: "Done", condition: corev1.NodeCondition{Type: corev1.NodeReady, Status: "Unknown"}, want: "unavailable", capacityUsed: 1},
		{name: "disk pressure", current: "A", desired: "A", state: "Done", condition: corev1.NodeCondition{Type: corev1.NodeDiskPressure, Status: "True"}, want: "unavailable", capacityUsed: 1},
		{name: "degraded in place", current: "A", desired: "A", state: "Degraded", want: "unavailable degraded", capacityUsed: 1},
		{name: "unreconcilable", current: "A", desired: "T", state: "Unreconcilable", want: "failing degraded", capacityUsed: 1},
		{name: "unreconcilable with an old target", current: "A", desired: "B", state: "Unreconcilable", want: "failing degraded"},
		{name: "failed after the drain", current: "A", desired: "T", state: "Degraded", cordoned: true, want: "failing unavailable degraded", capacityUsed: 2},
	} {
		node := newNode("n", mco.Worker, tt.current, tt.desired, tt.state)
		node.Spec.Unschedulable, node.Status.Conditions = tt.cordoned, []corev1.NodeCondition{tt.condition}
		m := newMember(node)
		var got []string
		for i, holds := range []bool{m.updated("T"), m.ready("T"), m.failing(), m.unavailable(), m.degraded()} {
			if holds {
				got = append(got, strings.Fields("updated ready failing unavailable degraded")[i])
			}
		}
		if used := 5 - capacity([]member{m}, "T", 5); strings.Join(got, " ") != tt.want || used != tt.capacityUsed {
			t.Errorf("%s: is %v and uses %d, want %q and %d", tt.name, got, used, tt.want, tt.capacityUsed)
		}
	}
}

func TestOwnership(t *testing.T) {
	pools := []*mcfgv1.MachineConfigPool{newPool("gpu", ""), newPool("infra", ""), newPool(mco.Master, ""), newPool(mco.Worker, ""), {}}
	for _, tt := range []struct{ release, roles, want string }{
		{"4.6", "other", ""},
		{"4.6", "worker", "worker"},
		{"4.6", "master worker", "master"},
		{"4.6", "infra worker", "infra"},
		{"4.6", "infra gpu", "node n belongs to 2 custom roles, cannot proceed with this Node"},
		{"4.13", "infra master", "node n has both master role and custom role infra"},
		{"4.14", "infra master", "master"},
	} {
		node := newNode("n", "none", "", "", "")
		for role := range strings.FieldsSeq(tt.roles) {
			node.Labels[mco.NodeRolePrefix+role] = ""
		}
		got, err := newOwnership(&profile(t, tt.release).Operator.Rollout, pools).owner(node)
		if err != nil {
			got = err.Error()
		}
		if got != tt.want {
			t.Errorf("%s in %s: got %q, want %q", tt.roles, tt.release, got, tt.want)
		}
	}
}

func TestWhichNodesArePicked(t *testing.T) {
	for _, tt := range []struct {
		name, release, pool, maxUnavailable string
		paused                              bool
		zones                               []string // of each node
		want                                string   // for each node: Picked, Tainted or neither
	}{
		{"default", "4.6", mco.Worker, "", false, []string{"", "", ""}, "P--"},
		{"zero means one", "4.6", mco.Worker, "0", false, []string{"", ""}, "P-"},
		{"percentage rounds down", "4.6", mco.Worker, "59%", false, []string{"", "", "", "", ""}, "PP---"},
		{"invalid", "4.6", mco.Worker, "many", false, []string{"", ""}, "--"},
		{"negative", "4.6", mco.Worker, "-1", false, []string{"", ""}, "--"},
		{"quorum", "4.7", mco.Master, "3", false, []string{"", "", ""}, "P--"},
		{"lone master", "4.7", mco.Master, "", false, []string{""}, "-"},
		{"no quorum guard", "4.8", mco.Master, "3", false, []string{"", "", ""}, "PPP"},
		{"by name", "4.10", mco.Worker, "", false, []string{"", "b", "a"}, "PTT"},
		{"by zone", "4.11", mco.Worker, "2", false, []string{"", "c", "b", "a"}, "TTPP"},
		{"paused", "4.11", mco.Worker, "", true, []string{"", ""}, "--"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			c, pool := rolloutCluster(t, tt.release), newPool(tt.pool, "new")
			pool.Spec.Paused = tt.paused
			if limit := intstr.Parse(tt.maxUnavailable); tt.maxUnavailable != "" {
				pool.Spec.MaxUnavailable = &limit
			}
			c.put(pool)
			for i, zone := range tt.zones {
				node := newNode(fmt.Sprint("n", i), tt.pool, "old", "old", mco.StateDone)
				if zone != "" {
					node.Labels[corev1.LabelTopologyZone] = zone
				}
				c.put(node)
			}
			c.settle()
			got := ""
			for i := range tt.zones {
				switch node := find[corev1.Node](c, fmt.Sprint("n", i)); {
				case len(node.Spec.Taints) > 0:
					got += "T"
				case node.Annotations[mco.DesiredConfig] == "new":
					got += "P"
				default:
					got += "-"
				}
			}
			c.want("nodes", got, tt.want)
		})
	}
}

func TestUpdatingConditionByEra(t *testing.T) {
	members := []member{newMember(newNode("n", mco.Worker, "old", "old", mco.StateDone))}
	for _, tt := range []struct {
		release string
		paused  bool
		want    string
	}{
		{"4.1", false, "True|All nodes are updating to second|"},
		{"4.6", true, "True||All nodes are updating to first"},
		{"4.7", true, "False||Pool is paused; will not update to second"},
		{"4.12", false, "True||All nodes are updating to second"},
	} {
		rules, pool := &profile(t, tt.release).Operator.Rollout, newPool(mco.Worker, "first")
		pool.Status = *poolStatus(rules, pool, members, time.Time{})
		pool.Spec.Configuration.Name, pool.Spec.Paused = "second", tt.paused
		c := poolCondition(poolStatus(rules, pool, members, time.Time{}), mcfgv1.MachineConfigPoolUpdating)
		if got := fmt.Sprintf("%s|%s|%s", c.Status, c.Reason, c.Message); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.release, got, tt.want)
		}
	}
}

// Nodes finish and fail in any order while the target keeps moving. Once that
// stops, the pool must converge.
func TestNoMoreThanMaxUnavailableAreEverPicked(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			rng := rand.New(rand.NewPCG(seed, 0))
			c, pool := rolloutCluster(t, []string{"4.2", "4.12"}[seed%2]), newPool(mco.Worker, "first")
			size, limit := 2+rng.IntN(7), intstr.FromInt32(1+rng.Int32N(3))
			pool.Spec.MaxUnavailable = &limit
			c.put(pool)
			for i := range size {
				c.put(newNode(fmt.Sprint("n", i), mco.Worker, "old", "old", mco.StateDone))
			}
			const turbulent = 10
			for round := range turbulent + size + 1 {
				if pool = c.pool(mco.Worker); round < turbulent && rng.IntN(4) == 0 {
					pool.Spec.Configuration.Name = fmt.Sprint("config-", round)
					c.put(pool)
				}
				c.settle()
				down := 0
				for i := range size {
					node := find[corev1.Node](c, fmt.Sprint("n", i))
					if node.Annotations[mco.CurrentConfig] == node.Annotations[mco.DesiredConfig] {
						continue
					}
					down++
					node.Spec.Unschedulable, node.Annotations[mco.State] = true, []string{mco.StateWorking, mco.StateDegraded}[rng.IntN(2)]
					if round >= turbulent || rng.IntN(2) == 0 {
						node.Spec.Unschedulable, node.Annotations[mco.State] = false, mco.StateDone
						node.Annotations[mco.CurrentConfig] = node.Annotations[mco.DesiredConfig]
					}
					c.put(node)
				}
				if down > limit.IntValue() {
					t.Fatalf("round %d: %d nodes are down, at most %d may be", round, down, limit.IntValue())
				}
			}
			c.settle()
			c.want("reached config", c.pool(mco.Worker).Status.Configuration.Name, c.target(mco.Worker))
			for i := range size {
				c.want("taints left", len(find[corev1.Node](c, fmt.Sprint("n", i)).Spec.Taints), 0)
			}
		})
	}
}

func TestDrainRequests(t *testing.T) {
	c := rolloutCluster(t, "4.12")
	c.put(newNode("n", mco.Worker, "old", "new", mco.StateWorking),
		&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "apps", Name: "web"}, Spec: corev1.PodSpec{NodeName: "n"}})
	for _, tt := range []struct {
		asked, applied string
		cordoned       bool
	}{
		{"drain-new", "drain-new", true},
		{"nonsense", "drain-new", true},
		{"uncordon-new", "uncordon-new", false},
	} {
		node := find[corev1.Node](c, "n")
		node.Annotations[mco.DesiredDrain] = tt.asked
		c.put(node)
		c.settle()
		node = find[corev1.Node](c, "n")
		c.want("applied after "+tt.asked, node.Annotations[mco.LastAppliedDrain], tt.applied)
		c.want("cordoned after "+tt.asked, node.Spec.Unschedulable, tt.cordoned)
	}
	var pods corev1.PodList
	must.Do(c.T, c.Client.List(t.Context(), &pods))
	c.want("pods left", len(pods.Items), 0)
}
