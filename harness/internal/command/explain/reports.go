package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/mcosim/mcosim/harness/internal/command/evidence"
	"github.com/mcosim/mcosim/harness/internal/result"
)

// examineReports adds a finding for each known message. A Node that was seen outweighs what a pool's status says of it.
func (a *analysis) examineReports(reports []evidence.Report, nodes []*corev1.Node) {
	seen := map[string]bool{}
	for _, node := range nodes {
		seen[node.Name] = true
	}
	for _, report := range reports {
		if report.Fault == evidence.UnfinishedInstall || report.Reached != "" {
			a.reached[report.Pool] = report.Reached
		}
	}
	for _, report := range reports {
		switch {
		case !report.Fault.OfDaemon():
			a.add(report.Node, Finding{Kind: Kind(report.Fault), Pool: report.Pool, Reason: report.Text, fetch: report.Fetch, do: report.Do})
		case report.Pasted || !seen[report.Node]:
			a.examineReason(report, "")
		}
	}
}

// add adds a finding on a node, which may be unknown. The same trouble on several nodes, or in several messages, is one finding.
func (a *analysis) add(node string, f Finding) {
	key := string(f.Kind)
	switch {
	case len(f.Causes) == 1 && f.Disagreements == nil && strings.HasPrefix(f.Causes[0].Path, "/"):
		key += f.Causes[0].Path + string(f.Causes[0].Change)
	case len(f.Causes) > 0:
		key += fmt.Sprint(f.Causes)
	case f.Kind != InstallDrift && f.Kind != DeletedConfig:
		key += f.Reason
	}
	agree := func(x, y string) bool { return x == y || x == "" || y == "" }
	at := slices.IndexFunc(a.alike[key], func(i int) bool {
		other := a.Findings[i]
		return agree(f.Pool, other.Pool) && agree(f.First.Config, other.First.Config) && agree(f.Second.Config, other.Second.Config)
	})
	if at < 0 {
		at, a.alike[key], a.Findings = len(a.alike[key]), append(a.alike[key], len(a.Findings)), append(a.Findings, f)
	}
	kept := &a.Findings[a.alike[key][at]]
	kept.absorb(f)
	if node != "" && !slices.Contains(kept.Nodes, node) {
		kept.Nodes = append(kept.Nodes, node)
	}
}

// absorb takes from a finding of the same trouble what this finding lacks.
func (f *Finding) absorb(other Finding) {
	if f.First.Config == "" && other.First.Config != "" {
		f.First, f.Reason, f.logged = other.First, other.Reason, other.logged
	}
	f.Pool, f.Second.Config = cmp.Or(f.Pool, other.Pool), cmp.Or(f.Second.Config, other.Second.Config)
	if len(other.Causes) == 1 && !strings.Contains(f.Causes[0].Unmasked, other.Causes[0].Unmasked) {
		f.Causes = []result.Cause{{
			Path: other.Causes[0].Path, Change: other.Causes[0].Change, Diff: other.Causes[0].Diff,
			Unmasked: strings.TrimPrefix(f.Causes[0].Unmasked+"\n"+other.Causes[0].Unmasked, "\n"),
		}}
	}
}
