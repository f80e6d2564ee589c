package expect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/prose"
)

// shown is how many nodes or lines a message lists.
const shown = 4

// node is a machine and its Node.
type node struct {
	name string
	// machine is empty in a moment that is onPath.
	machine record.Machine
	// Node is empty until the machine has joined.
	*corev1.Node
}

func (n node) joined() bool { return n.Name != "" }

func (m *moment) nodes() []node {
	var nodes []node
	registered := map[string]*corev1.Node{}
	for _, object := range mco.All[*corev1.Node](m.Objects) {
		registered[object.Name] = object
		if m.onPath {
			nodes = append(nodes, node{name: object.Name, Node: object})
		}
	}
	for _, machine := range m.Machines {
		n := node{name: machine.Name, machine: machine, Node: registered[machine.Name]}
		if n.Node == nil {
			n.Node = &corev1.Node{}
		}
		nodes = append(nodes, n)
	}
	return nodes
}

func (n node) selectedBy(check *scenario.NodesCheck) bool {
	_, hasRole := n.Labels[mco.NodeRolePrefix+check.Pool]
	inPool := check.Pool == "" || hasRole || !n.joined() && n.machine.Pool == check.Pool
	return inPool && scenario.Matches(check.Name, n.name)
}

// selectable counts the machines that a check selects at any time in the run.
func (m *moment) selectable(check *scenario.NodesCheck) int {
	names := map[string]bool{}
	note := func(n node) {
		if n.selectedBy(check) {
			names[n.name] = true
		}
	}
	for _, machine := range m.record.Final.Machines {
		note(node{name: machine.Name, machine: machine, Node: &corev1.Node{}})
	}
	for _, object := range m.labelled {
		note(node{name: object.Name, Node: object})
	}
	return len(names)
}

func (m *moment) checkNodes(check *scenario.NodesCheck) verdict {
	selectable := m.selectable(check)
	if selectable == 0 {
		return moot("it selects no machine of this run")
	}
	var matching []string
	var others findings
	selected := 0
	for _, n := range m.nodes() {
		if !n.selectedBy(check) {
			continue
		}
		selected++
		switch v := all(m.matchNode(n, check)); {
		case v.moot:
			return v.prefixed(n.name + ": ")
		case v.holds:
			matching = append(matching, n.name)
		default:
			others.add(n.name, ": "+v.got)
		}
	}
	count := len(matching)
	holds := count > 0 && (m.onPath || count == selected)
	if check.Count != nil || check.AtLeast != nil {
		holds = (check.Count == nil || count == *check.Count) && (check.AtLeast == nil || count >= *check.AtLeast)
	}
	got := fmt.Sprintf("%d of %d selected nodes match", count, selected)
	if count > 0 {
		got += " (" + prose.Abridge(matching, shown) + ")"
	}
	if count < selected && !holds {
		got += "; " + others.String()
	}
	if wanted := max(ptr.Deref(check.Count, 0), ptr.Deref(check.AtLeast, 0)); wanted > selectable {
		return moot("it wants %d machines and can select only %d; %s", wanted, selectable, got)
	}
	if m.onPath && selected == 0 {
		return holdsIf(false, "no selected machine has joined") // or count: 0 would hold at the start of every run
	}
	return verdict{holds: holds, got: got}
}

// matchNode returns a verdict for each field that check sets.
func (m *moment) matchNode(n node, check *scenario.NodesCheck) []verdict {
	var parts []verdict
	add := func(holds bool, format string, args ...any) { parts = append(parts, holdsIf(holds, format, args...)) }
	state, reason := n.Annotations[mco.State], n.Annotations[mco.Reason]

	if check.Joined != nil {
		add(n.joined() == *check.Joined, "joined is %t", n.joined())
	}
	switch {
	case !n.joined() && (check.State != "" || check.Reason != "" || check.Cordoned != nil):
		add(false, "it has not joined; its log ends with %q", m.lastLine(n.name))
	case state == "" && check.State != "":
		add(false, "its daemon has reported no state; its log ends with %q", m.lastLine(n.name))
	case check.State != "" || check.Reason != "":
		add((check.State == "" || state == check.State) && check.Reason.Match(reason), "state is %q with reason %q", state, reason)
	}
	if check.Updated != nil {
		add(m.onTarget(n) == *check.Updated, "current config is %q", n.Annotations[mco.CurrentConfig])
	}
	if check.Cordoned != nil {
		add(n.Spec.Unschedulable == *check.Cordoned, "cordoned is %t", n.Spec.Unschedulable)
	}
	if check.Reboots != nil {
		add(n.machine.Reboots == *check.Reboots, "it rebooted %d times", n.machine.Reboots)
	}
	args := without(n.machine.Cmdline, n.machine.BaseCmdline)
	if check.Args != nil {
		add(slices.Equal(args, *check.Args), "its arguments are %q", args)
	}
	if check.UserArgs != nil {
		args = without(args, m.defaultArgs(n.machine.Pool))
		add(slices.Equal(args, *check.UserArgs), "its arguments, less the defaults, are %q", args)
	}
	if check.Cmdline != "" {
		cmdline := strings.Join(n.machine.Cmdline, " ")
		add(check.Cmdline.Match(cmdline), "its command line is %q", cmdline)
	}
	if check.File != nil {
		parts = append(parts, m.checkFile(n.machine.Snapshot, check.File))
	}
	if check.Unit != nil {
		parts = append(parts, m.checkUnit(n.machine.Snapshot, check.Unit))
	}
	if check.PasswordHash != nil {
		hash := n.machine.PasswordHash()
		has := map[string]string{*check.PasswordHash: "that hash"}
		has[""] = "no hash"
		add(hash == *check.PasswordHash, "core has %s", cmp.Or(has[hash], "another hash"))
	}
	if check.Package != "" {
		add(n.machine.Packages.Has(check.Package), "its added packages are %q", n.machine.Packages.Layered)
	}
	if check.Log != "" {
		parts = append(parts, m.checkLog(&scenario.LogCheck{From: n.name, Matches: check.Log}))
	}
	if check.Diverged != "" {
		how := m.divergence(n)
		add(how != "" && check.Diverged.Match(how), "%s", cmp.Or(how, "it does not diverge"))
	}
	return parts
}

// onTarget reports whether a pool that selects the node targets its current config.
func (m *moment) onTarget(n node) bool {
	current := n.Annotations[mco.CurrentConfig]
	return slices.ContainsFunc(mco.All[*mcfgv1.MachineConfigPool](m.Objects), func(pool *mcfgv1.MachineConfigPool) bool {
		return current != "" && current == pool.Spec.Configuration.Name && mco.Selects(pool.Spec.NodeSelector, n.Node)
	})
}

// audit lists how a node that claims to be Done differs from its current config.
func (m *moment) audit(n node) []machine.Disagreement {
	if n.Annotations[mco.State] != mco.StateDone {
		return nil
	}
	name := n.Annotations[mco.CurrentConfig]
	config := m.configs[name]
	if config == nil {
		return []machine.Disagreement{{Part: machine.PartConfig, Fault: machine.Missing, Name: name, Text: "config " + name + " never existed"}}
	}
	return machine.AuditInCluster(n.machine.Snapshot, config, n.Node, m.Objects)
}

// divergence is the audit as the text that a scenario's pattern is matched against.
func (m *moment) divergence(n node) string { return strings.Join(machine.Texts(m.audit(n)), "; ") }

// defaultArgs are those that the controller's own configs give a pool.
func (m *moment) defaultArgs(pool string) (args []string) {
	for _, config := range mco.All[*mcfgv1.MachineConfig](m.Objects) {
		if config.Labels[mco.RoleLabel] == pool && config.Annotations[mco.GeneratedByControllerVersion] != "" {
			args = append(args, config.Spec.KernelArguments...)
		}
	}
	return args
}

// without returns args with one copy of each of the others removed.
func without(args, others []string) []string {
	args = slices.Clone(args)
	for _, other := range others {
		if i := slices.Index(args, other); i >= 0 {
			args = slices.Delete(args, i, i+1)
		}
	}
	return args
}
