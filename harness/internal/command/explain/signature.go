package explain

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/result"
)

// Signature is what a scenario's bug looks like from outside.
type Signature struct {
	Scenario string
	// Paths and Inputs are the drift that it expects. An input is "Kind",
	// "Kind/name" or "Kind/namespace/name".
	Paths, Inputs []string
	// Pools are those that drift.
	Pools []string
	// Diffs match the lines that differ, Reasons what its nodes report and Logs what they log.
	Diffs, Reasons, Logs []*regexp.Regexp
}

// matching names, for each finding, the scenarios that match it down to the lines,
// or if there are none, those that match it at all.
func (e *Explanation) matching(signatures []Signature) []string {
	var names []string
	for _, f := range e.Findings {
		matches := slices.DeleteFunc(slices.Clone(signatures), func(s Signature) bool { return !s.matches(f) })
		differs := func(s Signature) bool { return len(f.Causes) > 0 && !s.sameLines(f) || !s.sameSetting(f) }
		if exact := slices.DeleteFunc(slices.Clone(matches), differs); len(exact) > 0 {
			matches = exact
		}
		for _, signature := range matches {
			names = append(names, signature.Scenario)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// sameSetting compares the pool of an install drift, and the log of any other failure.
func (s Signature) sameSetting(f Finding) bool {
	if f.Kind == InstallDrift || f.Kind == Comparison {
		return len(s.Pools) == 0 || slices.Contains(s.Pools, f.Pool)
	}
	return !slices.ContainsFunc(s.Logs, func(log *regexp.Regexp) bool { return !slices.ContainsFunc(f.complaints, log.MatchString) })
}

func (s Signature) sameLines(f Finding) bool {
	return all(s.Paths, f.Causes, func(c result.Cause, path string) bool { return c.Path == path }) &&
		all(s.Diffs, f.Causes, func(c result.Cause, diff *regexp.Regexp) bool { return diff.MatchString(c.Diff) })
}

// matches goes by inputs where both have some, since a setting's path changes
// between releases; then by paths and lines; and only then by the nodes' reason, which is
// the same for every install drift.
func (s Signature) matches(f Finding) bool {
	traced := slices.ContainsFunc(f.Causes, func(c result.Cause) bool { return c.Input != nil })
	switch {
	case len(s.Inputs) > 0 && traced:
		return all(s.Inputs, f.Causes, hasInput)
	case len(s.Paths)+len(s.Diffs) > 0 && len(f.Causes) > 0:
		return s.sameLines(f)
	case f.Kind == InstallDrift && len(f.Causes) > 0, f.Kind != InstallDrift && len(s.Inputs)+len(s.Paths)+len(s.Diffs) > 0:
		return false
	}
	return f.Reason != "" && slices.ContainsFunc(s.Reasons, func(r *regexp.Regexp) bool { return r.MatchString(f.Reason) })
}

func all[T any](wanted []T, causes []result.Cause, has func(result.Cause, T) bool) bool {
	return !slices.ContainsFunc(wanted, func(want T) bool {
		return !slices.ContainsFunc(causes, func(c result.Cause) bool { return has(c, want) })
	})
}

// hasInput ignores the names of the kinds whose objects their authors name.
func hasInput(cause result.Cause, input string) bool {
	kind, rest, _ := strings.Cut(input, "/")
	if cause.Input == nil || cause.Input.Kind != strings.TrimSuffix(kind, ".config") {
		return false
	}
	named := rest != "" && slices.Contains([]string{"ConfigMap", "Secret", "MachineConfig"}, kind)
	return !named || cause.Input.Name == rest[strings.LastIndex(rest, "/")+1:]
}
