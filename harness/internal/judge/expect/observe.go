package expect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/mcosim/mcosim/harness/internal/judge/diagnose"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/internal/mask"
	"github.com/mcosim/mcosim/internal/mco"
)

// Observation is what the model and a real build must agree on in a run. It has
// no hashes, times or wording, which differ between them. It is masked.
type Observation struct {
	BootstrapFails bool `json:"bootstrapFails,omitempty"`
	// Drift has, for each pool whose bootstrap config the cluster never rendered, the paths that differ.
	Drift map[string][]string `json:"drift,omitempty"`
	// Pools has the conditions of each pool that are true.
	Pools map[string]string `json:"pools,omitempty"`
	// Nodes describes each machine, by the pool that it booted into. They are sorted
	// and have no names, since a real controller updates them in any order.
	Nodes map[string][]string `json:"nodes,omitempty"`
}

var observedConditions = []mcfgv1.MachineConfigPoolConditionType{
	mcfgv1.MachineConfigPoolUpdated, mcfgv1.MachineConfigPoolUpdating,
	mcfgv1.MachineConfigPoolNodeDegraded, mcfgv1.MachineConfigPoolRenderDegraded,
}

// Observe sums a record up.
func Observe(rec *record.Record) (Observation, error) {
	if rec.Bootstrap.Error != "" {
		return Observation{BootstrapFails: true}, nil
	}
	o := Observation{Drift: map[string][]string{}, Pools: map[string]string{}, Nodes: map[string][]string{}}
	for _, pool := range []string{mco.Master, mco.Worker} {
		mismatch, causes, err := diagnose.Install(rec, rec.Final, pool)
		if err != nil {
			return o, err
		}
		if mismatch != nil {
			paths := []string{}
			for _, cause := range causes {
				paths = append(paths, cause.Path)
			}
			slices.Sort(paths)
			o.Drift[pool] = slices.Compact(paths)
		}
	}
	end := newMoment(rec, rec.Final)
	for _, pool := range mco.All[*mcfgv1.MachineConfigPool](end.Objects) {
		var holding []string
		for _, condition := range observedConditions {
			if mco.PoolIs(pool, condition) {
				holding = append(holding, string(condition))
			}
		}
		o.Pools[pool.Name] = strings.Join(holding, ", ")
	}
	for _, n := range end.nodes() {
		o.Nodes[n.machine.Pool] = append(o.Nodes[n.machine.Pool], mask.Text(end.observeNode(n)))
		slices.Sort(o.Nodes[n.machine.Pool])
	}
	return o, nil
}

const behind = "behind its pool"

func (m *moment) observeNode(n node) string {
	parts := []string{cmp.Or(n.Annotations[mco.State], "no state")}
	note := func(holds bool, text string) {
		if holds {
			parts = append(parts, text)
		}
	}
	for _, state := range []string{mco.StateDegraded, mco.StateUnreconcilable} {
		note(state != parts[0] && m.everWas(n.name, state), "once "+state)
	}
	note(!n.joined(), "not joined")
	note(n.joined() && !m.onTarget(n), behind)
	note(n.Spec.Unschedulable, "cordoned")
	note(len(m.audit(n)) > 0, "unlike its config")
	return fmt.Sprintf("%s; reboots %d; arguments %v", strings.Join(parts, ", "), n.machine.Reboots, without(n.machine.Cmdline, n.machine.BaseCmdline))
}

func (m *moment) everWas(name, state string) bool {
	return slices.ContainsFunc(m.past(), func(entry record.Entry) bool {
		node, ok := entry.After.(*corev1.Node)
		return ok && node.Name == name && node.Annotations[mco.State] == state
	})
}

// InAnyOrder leaves out the Done nodes of a pool whose rollout has stopped at a failed
// one. How many it reached first depends on the order, which for a real controller is that of real ages.
func (o Observation) InAnyOrder() Observation {
	done := func(node string) bool { return strings.HasPrefix(node, mco.StateDone) }
	o.Nodes = maps.Clone(o.Nodes)
	for pool, nodes := range o.Nodes {
		if slices.ContainsFunc(nodes, func(node string) bool { return !done(node) && strings.Contains(node, behind) }) {
			o.Nodes[pool] = slices.DeleteFunc(slices.Clone(nodes), done)
		}
	}
	return o
}

// Differences has a line for each thing that the model and a build did differently.
func Differences(model, build Observation) []string {
	if model.BootstrapFails != build.BootstrapFails {
		return []string{fmt.Sprintf("bootstrap fails: %t on the model, %t on the build", model.BootstrapFails, build.BootstrapFails)}
	}
	return slices.Concat(
		differing("drift", model.Drift, build.Drift),
		differing("conditions", model.Pools, build.Pools),
		differing("nodes", model.Nodes, build.Nodes),
	)
}

func differing[T string | []string](what string, model, build map[string]T) (lines []string) {
	describe := func(side map[string]T, pool string) string {
		if value, ok := side[pool]; ok {
			return fmt.Sprintf("%q", value)
		}
		return "none"
	}
	pools := slices.AppendSeq(slices.Collect(maps.Keys(model)), maps.Keys(build))
	slices.Sort(pools)
	for _, pool := range slices.Compact(pools) {
		if a, b := describe(model, pool), describe(build, pool); a != b {
			lines = append(lines, fmt.Sprintf("%s of %s: %s on the model, %s on the build", what, pool, a, b))
		}
	}
	return lines
}
