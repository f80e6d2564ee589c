// Package explain turns evidence from a broken cluster into a verdict and its
// causes. Two configs match only if it has seen all of both, and a cluster only
// if it has seen the masters and nothing is degraded, stuck or unjoined.
package explain

import (
	"fmt"
	"path"
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/harness/internal/command/evidence"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/prose"
)

// Explanation is the outcome in the shape of `mcosim explain -o json`.
type Explanation struct {
	Verdict result.Verdict `json:"verdict"`
	// Causes has those of all the findings, each once.
	Causes []result.Cause `json:"causes"`
	// NotModelled is what could not be seen: missing, redacted or unreadable.
	NotModelled []string `json:"notModelled"`
	// Needed says what to fetch to get a verdict.
	Needed []string `json:"needed,omitempty"`
	// Next says what to do about the findings.
	Next     []string  `json:"next,omitempty"`
	Findings []Finding `json:"findings"`
	// Scenarios names those that fit the release and the lines.
	Scenarios []string `json:"scenarios,omitempty"`
	Notes     []string `json:"notes,omitempty"`
	Release   string   `json:"release,omitempty"`
	Platform  string   `json:"platform,omitempty"`
}

// Kind is a sort of finding.
type Kind string

// The kinds of finding.
const (
	// Comparison is of two configs, with nothing known of a cluster.
	Comparison Kind = "comparison"
	// InstallDrift means that the cluster never rendered what a node was served.
	InstallDrift Kind = "install drift"
	// DeletedConfig means that a config which nodes were running has gone.
	DeletedConfig Kind = "deleted config"
	// DiskDrift means that a node's files or OS differ from its config.
	DiskDrift Kind = "disk drift"
	// KargsFailure means that a node lacks kernel arguments of its config, or cannot delete them.
	KargsFailure Kind = "kernel arguments"
	// Unreconcilable means that an update changes what a node cannot change.
	Unreconcilable Kind = "unreconcilable"
	// OtherFailure is a node that is degraded for a reason that is not drift.
	OtherFailure Kind = "other failure"
)

// symptoms are the kinds of finding that no node's daemon reports, the nearest to a cause first.
var symptoms = []Kind{
	Kind(evidence.RenderFailure), Kind(evidence.UnfinishedInstall), Kind(evidence.PoolFailure),
	Kind(evidence.UnavailableNode), Kind(evidence.OperatorFailure), Kind(evidence.InstallFailure),
}

// IsSymptom reports whether a finding comes from a pool, the operator, the installer or a table.
func (k Kind) IsSymptom() bool { return slices.Contains(symptoms, k) }

// Finding is one thing that is wrong, on any number of nodes.
type Finding struct {
	Kind Kind   `json:"kind"`
	Pool string `json:"pool,omitempty"`
	// First and Second are the "-" and "+" sides of the causes.
	First  Side     `json:"first,omitzero"`
	Second Side     `json:"second,omitzero"`
	Nodes  []string `json:"nodes,omitempty"`
	// Reason is what the first of the nodes reports, or the message of a symptom.
	Reason string         `json:"reason,omitempty"`
	Causes []result.Cause `json:"-"`
	// Disagreements say how a node that claims to be Done differs from its config.
	Disagreements []string `json:"-"`
	// Compared has the two sides, where both were seen.
	Compared [2]*mcfgv1.MachineConfig `json:"-"`

	// logged has lines of that node's log.
	logged []string
	// fetch and do are the next steps that go with the message.
	fetch, do string
}

// Side is one of two things that were compared.
type Side struct {
	// From is "bootstrap", "cluster", a file's name or the like.
	From   string `json:"from"`
	Config string `json:"config,omitempty"`
}

// Paths reads evidence and explains it.
func Paths(paths []string, signatures []Signature) (*Explanation, error) {
	found, err := evidence.Read(paths...)
	if err != nil {
		return nil, err
	}
	return Evidence(found, signatures)
}

// Evidence explains evidence that has been read.
func Evidence(found *evidence.Evidence, signatures []Signature) (*Explanation, error) {
	a := newAnalysis(found)
	if err := a.run(); err != nil {
		return nil, err
	}
	if !a.drift && len(a.NotModelled) == 0 && slices.ContainsFunc(a.Findings, func(f Finding) bool { return f.Kind.IsSymptom() }) {
		a.lack("the messages show a failure, but no difference behind it", "")
	}
	e := &a.Explanation
	e.Release, e.Platform = found.Release(), found.Platform()
	if removed := found.Removed; len(removed) > 0 {
		e.Notes = append(e.Notes, fmt.Sprintf("OpenShift's CI has removed the contents of %s, such as %s", prose.Count(len(removed), "file"), path.Base(removed[0])))
	}
	e.NotModelled = distinct(slices.Concat(e.NotModelled, found.Unreadable))
	e.Causes = []result.Cause{}
	known := map[[2]string]bool{}
	for i := range e.Findings {
		e.Causes = append(e.Causes, unseen(e.Findings[i].Causes, known)...)
	}
	switch {
	case a.drift:
		e.Verdict = result.Drift
	case len(e.NotModelled) > 0:
		e.Verdict = result.Unknown
	default:
		e.Verdict = result.Match
	}
	e.advise()
	e.Needed, e.Next, e.Notes = distinct(e.Needed), distinct(e.Next), distinct(slices.Concat(e.Notes, found.Notes))
	e.Scenarios = e.matching(signatures)
	return e, nil
}

// distinct drops repeats, and never returns nil.
func distinct(lines []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(append([]string{}, lines...), func(line string) bool {
		repeat := seen[line]
		seen[line] = true
		return repeat
	})
}

// unseen returns the causes that are not yet known, and makes them known. The same lines in
// another pool's MachineConfig are the same cause.
func unseen(causes []result.Cause, known map[[2]string]bool) []result.Cause {
	key := func(cause result.Cause) [2]string { return [2]string{cause.Path, cause.Diff} }
	fresh := slices.DeleteFunc(slices.Clone(causes), func(cause result.Cause) bool { return known[key(cause)] })
	for _, cause := range fresh {
		known[key(cause)] = true
	}
	return fresh
}
