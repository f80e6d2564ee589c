package evidence

import (
	"regexp"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
)

// A Report is a node's complaint, as a pool, the ClusterOperator or pasted text quotes it.
type Report struct {
	// Node is empty if the text does not name it.
	Node, Reason string
}

var (
	// quoting starts a reason. Each layer that passes it on escapes its quotes once more.
	quoting = regexp.MustCompile(`Node\s+(\S+)\s+is\s+reporting:\s+(\\*)"`)
	quote   = regexp.MustCompile(`(\\*)"`)
	escape  = regexp.MustCompile(`\\+["n]`)

	describedName   = regexp.MustCompile(`(?m)^Name:\s+(\S+)`)
	describedReason = regexp.MustCompile(mco.Reason + `:(.*(?:\n +(?:machineconfig\.|[a-z]+ ).*)*)`)
	logged          = regexp.MustCompile(`Marking (?:Degraded|Unreconcilable) due to: (.+)`)
	// bare matches a reason that was pasted by itself.
	bare = regexp.MustCompile(`(?m)(?:unexpected on-disk state|missing MachineConfig|bootstrap generated MC|can't reconcile config|` +
		`machineconfig\S* \\*"rendered-|(?:content|mode) mismatch for file|No (?:key|karg) ').*$`)
)

// quotedIn returns the reports in a message of a pool or of the ClusterOperator.
func quotedIn(text string) []Report {
	var reports []Report
	for _, match := range quoting.FindAllStringSubmatchIndex(text, -1) {
		rest := text[match[1]:min(len(text), match[1]+maxLineSize)]
		reason, _, _ := strings.Cut(rest, "\n")
		for _, closing := range quote.FindAllStringSubmatchIndex(rest, -1) {
			if closing[3]-closing[2] == match[5]-match[4] {
				reason = rest[:closing[0]]
				break
			}
		}
		reports = append(reports, Report{text[match[2]:match[3]], unescaped(reason)})
	}
	return reports
}

// unescaped also undoes the folding of long lines.
func unescaped(reason string) string {
	return escape.ReplaceAllStringFunc(strings.Join(strings.Fields(reason), " "), func(sequence string) string {
		if strings.HasSuffix(sequence, "n") {
			return "\n"
		}
		return `"`
	})
}

// describedIn returns the reports in the output of `oc describe node`.
func describedIn(text string) []Report {
	var reports []Report
	node, rest := "", 0
	for _, match := range describedReason.FindAllStringSubmatchIndex(text, -1) {
		if names := describedName.FindAllStringSubmatch(text[rest:match[0]], -1); len(names) > 0 {
			node = names[len(names)-1][1]
		}
		if reason := unescaped(text[match[2]:match[3]]); reason != "" {
			reports = append(reports, Report{node, reason})
		}
		rest = match[1]
	}
	return reports
}

// loggedIn returns the last complaint in lines of a daemon's log.
func loggedIn(text string) []Report {
	for _, pattern := range []*regexp.Regexp{logged, bare} {
		if matches := pattern.FindAllStringSubmatch(text, -1); len(matches) > 0 {
			last := matches[len(matches)-1]
			return []Report{{Reason: unescaped(last[len(last)-1])}}
		}
	}
	return nil
}

// readText takes what pasted text says of degraded nodes, and reports whether it says anything.
func (c *collector) readText(name string, data []byte) bool {
	data, err := manifest.Text(data)
	if err != nil {
		return false
	}
	// Web pages and go-cmp both write no-break spaces.
	text := strings.ReplaceAll(string(data), "\u00a0", " ")
	reports := slices.Concat(quotedIn(text), describedIn(text))
	if len(reports) == 0 {
		reports = loggedIn(text)
	}
	diff, hasDiff := parseDiff(text)
	if hasDiff {
		c.Diffs = append(c.Diffs, diff)
	}
	if len(reports) == 0 && !hasDiff {
		return false
	}
	c.Reports, c.Logs, c.used = append(c.Reports, reports...), append(c.Logs, readLog(name, "", strings.NewReader(text))), c.used+1
	return true
}

// reportsOf returns what the pools and the ClusterOperator quote.
func reportsOf(cluster mco.Objects) []Report {
	var reports []Report
	for _, pool := range mco.All[*mcfgv1.MachineConfigPool](cluster) {
		for _, c := range pool.Status.Conditions {
			// Early releases have the message in the reason.
			reports = append(reports, quotedIn(c.Message+"\n"+c.Reason)...)
		}
	}
	if operator := mco.Find[*configv1.ClusterOperator](cluster, mco.ClusterOperatorName); operator != nil {
		for _, c := range operator.Status.Conditions {
			reports = append(reports, quotedIn(c.Message)...)
		}
		reports = append(reports, quotedIn(string(operator.Status.Extension.Raw))...)
	}
	return reports
}
