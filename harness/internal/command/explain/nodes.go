package explain

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/mcosim/mcosim/harness/internal/command/evidence"
	"github.com/mcosim/mcosim/harness/internal/output/artifacts"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/mask"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/prose"
)

// What the daemons of all releases say.
var (
	missingConfig   = regexp.MustCompile(`machineconfig\S* \\*"(rendered-[^"\\]+)\\*" not found|missing MachineConfig (\S+)|bootstrap generated MC (\S+)`)
	inCluster       = regexp.MustCompile(`in-cluster generated MC (\S+)`)
	validated       = regexp.MustCompile(`validating against ([\w.-]+)`)
	irreconcilable  = regexp.MustCompile(`can't reconcile config (\S+) with ([\w.-]+)`)
	duringBootstrap = regexp.MustCompile(`bootstrap generated MC|during bootstrap`)
	fileMismatch    = regexp.MustCompile(`(content|mode) mismatch for file:? \\*"?([^\s";\\]+)`)
	wrongOS         = regexp.MustCompile(`expected target osImageURL \\*"([^"\\]*)\\*", have \\*"([^"\\]*)`)
	missingKargs    = regexp.MustCompile(`(?i)missing expected kernel arguments: \[([^\]]*)\]|No (?:key|karg) '([^']*)' found`)
	deletedKarg     = regexp.MustCompile(`--delete=([^\s\]]+)`)
	// vague reasons leave the details to the log.
	vague = regexp.MustCompile(`^exit status \d+$|^unexpected on-disk state|rpm-ostree`)
)

// reportingNodes makes up a Node for each node that a message quotes and the evidence lacks.
func (a *analysis) reportingNodes(seen []*corev1.Node) []*corev1.Node {
	known := map[string]bool{}
	for _, node := range seen {
		known[node.Name] = true
	}
	var nodes []*corev1.Node
	for _, report := range a.found.Reports {
		if known[report.Node] {
			continue
		}
		node := &corev1.Node{}
		node.Name, node.Annotations = report.Node, map[string]string{mco.State: mco.StateDegraded, mco.Reason: report.Reason}
		if match := irreconcilable.FindStringSubmatch(report.Reason); match != nil {
			node.Annotations[mco.CurrentConfig], node.Annotations[mco.DesiredConfig] = match[1], match[2]
		} else if match := validated.FindStringSubmatch(report.Reason); match != nil {
			node.Annotations[mco.CurrentConfig] = match[1]
		}
		nodes, known[report.Node] = append(nodes, node), true
	}
	return nodes
}

// examineNodes adds a finding for each set of nodes with the same trouble.
func (a *analysis) examineNodes(nodes []*corev1.Node) {
	logs := map[string][]evidence.DaemonLog{}
	for _, log := range a.found.Logs {
		logs[log.Node] = append(logs[log.Node], log)
	}
	index := map[string]int{}
	for _, node := range nodes {
		own := logs[node.Name]
		if len(own) == 0 {
			own = logs[""]
		}
		finding, troubled := a.examineNode(node, own)
		if !troubled {
			continue
		}
		for _, log := range own {
			finding.logged = slices.Concat(finding.logged, log.Complaints, log.Tail)
		}
		key := fmt.Sprint(finding.Kind, finding.Pool, finding.First, finding.Second, finding.Causes)
		if finding.Kind == OtherFailure {
			key += finding.Reason
		}
		i, seen := index[key]
		if !seen {
			i, index[key] = len(a.Findings), len(a.Findings)
			a.Findings = append(a.Findings, finding)
		}
		if node.Name != "" {
			a.Findings[i].Nodes = append(a.Findings[i].Nodes, node.Name)
		}
	}
}

func (a *analysis) examineNode(node *corev1.Node, logs []evidence.DaemonLog) (f Finding, troubled bool) {
	current, desired := node.Annotations[mco.CurrentConfig], node.Annotations[mco.DesiredConfig]
	state, reason := node.Annotations[mco.State], node.Annotations[mco.Reason]
	f = Finding{Pool: evidence.PoolOf(cmp.Or(current, desired)), Reason: reason}
	failed := state == mco.StateDegraded || state == mco.StateUnreconcilable
	switch missing := a.missingConfig(node); {
	case failed && missing != "":
		f.Kind, f.Pool, f.First = DeletedConfig, evidence.PoolOf(missing), Side{"missing", missing}
		if a.neverJoined(node, missing, logs) {
			f.Kind, f.First.From = InstallDrift, "bootstrap"
			if match := inCluster.FindStringSubmatch(reason); match != nil {
				f.Second.Config = match[1]
			}
			return f, true
		}
	case state == mco.StateUnreconcilable || failed && strings.Contains(reason, "can't reconcile config"):
		f.Kind, f.First, f.Second = Unreconcilable, Side{"current", current}, Side{"desired", desired}
	case failed:
		f.First, f.Second = Side{"config", current}, Side{From: "node"}
		if f.Kind, f.Causes = classify(reason, logs); f.Kind == OtherFailure {
			a.lack("a node is degraded for a reason that is no known sort of drift", "")
			return Finding{Kind: OtherFailure, Pool: f.Pool, Reason: reason}, true
		}
	default:
		if current != "" && a.configs[current] == nil {
			a.lack(current+", which nodes run, is not in this evidence", a.fetchRendered(f.Pool, current))
		}
		i := slices.IndexFunc(a.found.Audit.Machines, func(m artifacts.MachineAudit) bool { return m.Name == node.Name && len(m.Causes) > 0 })
		if i < 0 {
			return f, false
		}
		audit := a.found.Audit.Machines[i]
		f.Kind, f.First, f.Second, f.Causes = DiskDrift, Side{"config", current}, Side{From: "node"}, audit.Causes
		f.Reason, f.Disagreements = "it says Done, but "+prose.Abridge(audit.Disagreements, shownItems), audit.Disagreements
	}
	a.drift = true
	return f, true
}

// missingConfig returns the config that a failed node cannot find, or "". Before
// 4.1 a node gave no reason.
func (a *analysis) missingConfig(node *corev1.Node) string {
	reason, current := node.Annotations[mco.Reason], node.Annotations[mco.CurrentConfig]
	if match := missingConfig.FindStringSubmatch(reason); match != nil {
		return cmp.Or(match[1], match[2], match[3])
	}
	if duringBootstrap.MatchString(reason) || reason == "" && a.configs[current] == nil {
		return current
	}
	return ""
}

// neverJoined tells a config that never existed from one that was deleted.
func (a *analysis) neverJoined(node *corev1.Node, missing string, logs []evidence.DaemonLog) bool {
	if duringBootstrap.MatchString(node.Annotations[mco.Reason]) {
		return true
	}
	if missing != node.Annotations[mco.CurrentConfig] && node.Annotations[mco.CurrentConfig] != "" {
		return false
	}
	// A pool reports a config only once all of its nodes have reached it.
	pool := mco.Find[*mcfgv1.MachineConfigPool](a.cluster, evidence.PoolOf(missing))
	if pool != nil && (pool.Status.Configuration.Name == "" || pool.Status.Configuration.Name == missing) {
		return pool.Status.Configuration.Name == ""
	}
	if slices.ContainsFunc(logs, func(log evidence.DaemonLog) bool { return log.Bootstrapping }) {
		return true
	}
	if pool != nil || slices.ContainsFunc(logs, func(log evidence.DaemonLog) bool { return log.Started }) {
		return false
	}
	a.Notes = append(a.Notes, "if the pool's status has ever named "+missing+", that config was deleted instead")
	return true
}

// classify reads a node's reason and, if that is vague, its log from the end.
func classify(reason string, logs []evidence.DaemonLog) (Kind, []result.Cause) {
	lines := []string{reason}
	if reason == "" || vague.MatchString(reason) {
		for _, log := range logs {
			for _, line := range slices.Backward(log.Complaints) {
				lines = append(lines, line)
			}
		}
	}
	validating := strings.HasPrefix(reason, "unexpected on-disk state")
	for i, line := range lines {
		line = mask.Text(line)
		if match := fileMismatch.FindStringSubmatch(line); match != nil && (i == 0 || validating) {
			return DiskDrift, []result.Cause{{Path: match[2], Change: result.Change(match[1]), Diff: " the file on the node differs from its config"}}
		}
		if match := wrongOS.FindStringSubmatch(line); match != nil && (i == 0 || validating) {
			return DiskDrift, []result.Cause{{Path: "osImageURL", Change: result.Content, Diff: "-" + match[1] + "\n+" + match[2]}}
		}
		if match := missingKargs.FindStringSubmatch(line); match != nil && (i == 0 || !validating) {
			if strings.Contains(match[2], " ") {
				diff := fmt.Sprintf(" '%s' holds a space, so it cannot be deleted as one argument", match[2])
				return KargsFailure, []result.Cause{{Path: "kernelArguments", Change: result.Content, Diff: diff}}
			}
			return KargsFailure, lacksArguments(strings.Fields(match[1] + match[2]))
		}
	}
	if validating {
		return DiskDrift, nil
	}
	// Old daemons log the command and lose its error.
	if len(lines) > 1 && strings.HasPrefix(reason, "exit status") {
		var deleted []string
		for _, match := range deletedKarg.FindAllStringSubmatch(mask.Text(lines[1]), -1) {
			deleted = append(deleted, match[1])
		}
		if len(deleted) > 0 {
			return KargsFailure, lacksArguments(deleted)
		}
	}
	return OtherFailure, nil
}

func lacksArguments(arguments []string) []result.Cause {
	return []result.Cause{{Path: "kernelArguments", Change: result.Removed, Diff: "-" + strings.Join(arguments, "\n-")}}
}
