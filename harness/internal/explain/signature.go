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
	// Reasons match what its nodes report.
	Reasons []*regexp.Regexp
}

func (e *Explanation) matching(signatures []Signature) []string {
	var names []string
	for _, signature := range signatures {
		if slices.ContainsFunc(e.Findings, signature.matches) {
			names = append(names, signature.Scenario)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// matches goes by inputs where both have some, since a setting's path changes
// between releases; then by paths; and only then by the nodes' reason, which is
// the same for every install drift.
func (s Signature) matches(f Finding) bool {
	traced := slices.ContainsFunc(f.Causes, func(c result.Cause) bool { return c.Input != nil })
	switch {
	case len(s.Inputs) > 0 && traced:
		return all(s.Inputs, f.Causes, hasInput)
	case len(s.Paths) > 0 && len(f.Causes) > 0:
		return all(s.Paths, f.Causes, func(c result.Cause, path string) bool { return c.Path == path })
	case f.Kind == InstallDrift && len(f.Causes) > 0, f.Kind != InstallDrift && len(s.Inputs)+len(s.Paths) > 0:
		return false
	}
	return f.Reason != "" && slices.ContainsFunc(s.Reasons, func(r *regexp.Regexp) bool { return r.MatchString(f.Reason) })
}

func all(wanted []string, causes []result.Cause, has func(result.Cause, string) bool) bool {
	return !slices.ContainsFunc(wanted, func(want string) bool {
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
