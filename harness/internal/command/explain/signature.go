package explain

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
)

// Signature is what a scenario's bug looks like from outside, on one platform.
type Signature struct {
	Scenario, Platform string
	// Drifts are the differences of an install drift.
	Drifts []scenario.DriftCheck
	// Reasons match what the nodes of any other failure report, and Logs what they log.
	Reasons, Logs []scenario.Pattern
	// In reports whether a release has the bug.
	In func(release string) bool
}

// matching names the scenarios that fit a finding's lines, and the release and platform where those are known.
func (e *Explanation) matching(signatures []Signature) []string {
	var names []string
	tried, compiled := map[string]bool{}, patterns{}
	for _, s := range signatures {
		if tried[s.Scenario] || cmp.Or(e.Platform, s.Platform) != s.Platform || !slices.ContainsFunc(e.Findings, func(f Finding) bool { return s.matches(f, compiled) }) {
			continue
		}
		tried[s.Scenario] = true
		if e.Release == "" || s.In(e.Release) {
			names = append(names, s.Scenario)
		}
	}
	slices.Sort(names)
	return names
}

// matches reports whether a finding looks like the bug. An install drift is matched
// by its causes alone, since nodes give the same reason for every one.
func (s Signature) matches(f Finding, compiled patterns) bool {
	if f.Kind == InstallDrift || f.Kind == Comparison {
		ofPool := slices.DeleteFunc(slices.Clone(s.Drifts), func(d scenario.DriftCheck) bool { return cmp.Or(d.Pool, mco.Master) != f.Pool })
		return len(ofPool) > 0 && !slices.ContainsFunc(ofPool, func(d scenario.DriftCheck) bool {
			return !slices.ContainsFunc(f.Causes, func(c result.Cause) bool { return fits(d, c) })
		})
	}
	if f.Kind.IsSymptom() {
		return false
	}
	reason := cmp.Or(strings.Join(f.Disagreements, "; "), f.Reason)
	said := append(slices.Clone(f.logged), reason)
	return len(s.Drifts) == 0 &&
		slices.ContainsFunc(s.Reasons, func(p scenario.Pattern) bool { return compiled.of(p)(reason) }) &&
		!slices.ContainsFunc(s.Logs, func(log scenario.Pattern) bool { return !slices.ContainsFunc(said, compiled.of(log)) })
}

// patterns compiles each pattern once, since a long log may have thousands of findings.
type patterns map[scenario.Pattern]*regexp.Regexp

func (compiled patterns) of(p scenario.Pattern) func(string) bool {
	if compiled[p] == nil {
		compiled[p] = regexp.MustCompile(string(p)) // a scenario that loaded has valid patterns
	}
	return compiled[p].MatchString
}

// fits reports whether a cause meets a check. A cause of unknown input can meet only a check that has lines.
func fits(d scenario.DriftCheck, c result.Cause) bool {
	sameInput := d.Input == "" || hasInput(c, d.Input) || c.Input == nil && d.Diff != ""
	return sameInput && cmp.Or(d.Path, c.Path) == c.Path && cmp.Or(d.Change, c.Change) == c.Change && c.DiffMatches(d.Diff.Match)
}

// hasInput compares the kind. It compares the name only for ConfigMaps, Secrets and
// MachineConfigs: the name of a KubeletConfig, say, is its author's choice.
func hasInput(cause result.Cause, input string) bool {
	kind, rest, _ := strings.Cut(input, "/")
	if cause.Input == nil || cause.Input.Kind != strings.TrimSuffix(kind, ".config") {
		return false
	}
	named := rest != "" && slices.Contains([]string{"ConfigMap", "Secret", "MachineConfig"}, kind)
	return !named || cause.Input.Name == rest[strings.LastIndex(rest, "/")+1:]
}
