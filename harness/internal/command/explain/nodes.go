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

var (
	// vague reasons leave the details to the log.
	vague       = regexp.MustCompile(`^$|^exit status \d+$|^unexpected on-disk state(?: validating against \S+)?$|rpm-ostree`)
	deletedKarg = regexp.MustCompile(`--delete=([^\s\]]+)`)
)

// examineNode adds what a Node's annotations, or the audit of its disk, say is wrong.
func (a *analysis) examineNode(node *corev1.Node) {
	current, desired, state := node.Annotations[mco.CurrentConfig], node.Annotations[mco.DesiredConfig], node.Annotations[mco.State]
	if state == mco.StateDegraded || state == mco.StateUnreconcilable {
		report := evidence.ReportOf(node.Annotations[mco.Reason])
		report.Node, report.Pool = node.Name, evidence.PoolOf(cmp.Or(current, desired))
		switch {
		// Before 4.1 a node gave no reason.
		case report.Text == "" && current != "" && a.configs[current] == nil:
			report.Fault, report.Config = evidence.MissingConfig, current
		case report.Fault == evidence.UnrenderedConfig || report.Fault == evidence.MissingConfig:
			report.Config = cmp.Or(report.Config, current)
		case state == mco.StateUnreconcilable || report.Fault == evidence.Unreconcilable:
			report.Fault, report.Config, report.Other = evidence.Unreconcilable, current, desired
		default:
			report.Config = current
		}
		a.examineReason(report, current)
		return
	}
	pool := evidence.PoolOf(cmp.Or(current, desired))
	if current != "" && a.configs[current] == nil {
		a.lack(current+", which nodes run, is not in this evidence", a.fetchRendered(pool, current))
	}
	if i := slices.IndexFunc(a.found.Audit.Machines, func(m artifacts.MachineAudit) bool { return m.Name == node.Name && len(m.Causes) > 0 }); i >= 0 {
		audit := a.found.Audit.Machines[i]
		a.drift = true
		a.add(node.Name, Finding{
			Kind: DiskDrift, Pool: pool, First: Side{"config", current}, Second: Side{From: "node"}, Causes: audit.Causes,
			Reason: "it says Done, but " + prose.Abridge(audit.Disagreements, shownItems), Disagreements: audit.Disagreements, logged: linesOf(a.logsOf(node.Name)),
		})
	}
}

// examineReason adds the finding for what a daemon reports. Current is the node's config, if its Node was seen.
func (a *analysis) examineReason(report evidence.Report, current string) {
	logs := a.logsOf(report.Node)
	if report.Log != nil {
		logs = []evidence.DaemonLog{*report.Log}
	}
	f := Finding{Pool: report.Pool, Reason: report.Text, logged: linesOf(logs)}
	switch report.Fault {
	case evidence.UnrenderedConfig, evidence.MissingConfig:
		f.Kind, f.Pool, f.First = DeletedConfig, cmp.Or(evidence.PoolOf(report.Config), f.Pool), Side{"missing", report.Config}
		if report.Fault == evidence.UnrenderedConfig || cmp.Or(current, report.Config) == report.Config && a.neverJoined(report.Config, logs) {
			f.Kind, f.Pool, f.First.From, f.Second.Config = InstallDrift, cmp.Or(f.Pool, mco.Master), "bootstrap", report.Other
		}
	case evidence.Unreconcilable:
		f.Kind, f.First, f.Second = Unreconcilable, Side{"current", report.Config}, Side{"desired", report.Other}
	default:
		f.First, f.Second = Side{"config", report.Config}, Side{From: "node"}
		detail := detailed(report, logs)
		f.fetch, f.do = detail.Fetch, detail.Do
		if f.Kind, f.Causes = classify(detail); f.Kind == OtherFailure {
			f.First, f.Second = Side{}, Side{}
			a.lack("a node is degraded for a reason that is no known sort of drift", "")
		}
	}
	a.drift = a.drift || f.Kind != InstallDrift && f.Kind != OtherFailure
	a.add(report.Node, f)
}

// logsOf returns a node's logs or, failing those, the logs of unknown nodes.
func (a *analysis) logsOf(node string) []evidence.DaemonLog {
	if own := a.logs[node]; len(own) > 0 {
		return own
	}
	return a.logs[""]
}

func linesOf(logs []evidence.DaemonLog) (lines []string) {
	for _, log := range logs {
		lines = append(append(lines, log.Complaints...), log.Tail...)
	}
	return lines
}

// neverJoined tells a config that never existed from one that was deleted.
func (a *analysis) neverJoined(missing string, logs []evidence.DaemonLog) bool {
	// A pool reports a config only once all of its nodes have reached it.
	reached, known := a.reached[evidence.PoolOf(missing)]
	if pool := mco.Find[*mcfgv1.MachineConfigPool](a.cluster, evidence.PoolOf(missing)); pool != nil {
		reached, known = pool.Status.Configuration.Name, true
	}
	if known && (reached == "" || reached == missing) {
		return reached == ""
	}
	if slices.ContainsFunc(logs, func(log evidence.DaemonLog) bool { return log.Bootstrapping }) {
		return true
	}
	if known || slices.ContainsFunc(logs, func(log evidence.DaemonLog) bool { return log.Started }) {
		return false
	}
	a.Notes = append(a.Notes, "if the pool's status has ever named "+missing+", that config was deleted instead")
	return true
}

// detailed returns the report itself or, if its reason is vague, the last line of the logs that says more.
func detailed(report evidence.Report, logs []evidence.DaemonLog) evidence.Report {
	validating := report.Fault == evidence.InvalidState
	if !validating && report.Fault != evidence.UnknownReason || !vague.MatchString(report.Text) {
		return report
	}
	for _, log := range logs {
		for _, line := range slices.Backward(log.Complaints) {
			logged := evidence.ReportOf(line)
			// Old daemons log the command and lose its error.
			if logged.Fault == evidence.UnknownReason && strings.HasPrefix(report.Text, "exit status") {
				for _, match := range deletedKarg.FindAllStringSubmatch(line, -1) {
					logged = evidence.Report{Fault: evidence.MissingArguments, Args: logged.Args + " " + match[1]}
				}
			}
			if kind, causes := classify(logged); len(causes) > 0 && validating == (kind == DiskDrift) {
				return logged
			}
		}
	}
	return report
}

// classify says how a node differs from its config.
func classify(report evidence.Report) (Kind, []result.Cause) {
	kind, cause := DiskDrift, result.Cause{Path: report.Path, Change: result.Content, Diff: " the file on the node differs from its config"}
	switch report.Fault {
	case evidence.FileContent:
		if cause.Unmasked = report.Diff; report.Diff != "" {
			cause.Diff = " the lines that the daemon logged are withheld; --show-secrets shows them"
		}
	case evidence.FileMode:
		cause.Change = result.Mode
	case evidence.FileMissing:
		cause.Change, cause.Diff = result.Removed, " the node lacks the file"
	case evidence.UnitState:
		cause.Diff = " the unit is not enabled, disabled or masked as its config says"
	case evidence.WrongImage:
		cause.Path, cause.Diff = "osImageURL", strings.TrimSpace(signed("-", report.Want)+"\n"+signed("+", report.Got))
	case evidence.MissingArguments:
		kind, cause = KargsFailure, result.Cause{Path: "kernelArguments", Change: result.Removed, Diff: signed("-", report.Args+report.Arg)}
		if strings.Contains(report.Arg, " ") {
			cause.Change, cause.Diff = result.Content, fmt.Sprintf(" '%s' holds a space, so it cannot be deleted as one argument", report.Arg)
		}
	case evidence.InvalidState:
		return DiskDrift, nil
	default:
		return OtherFailure, nil
	}
	return kind, []result.Cause{cause}
}

// signed puts each word on a line of a diff.
func signed(sign, words string) string {
	if words == "" {
		return ""
	}
	return sign + strings.Join(strings.Fields(mask.Text(words)), "\n"+sign)
}
