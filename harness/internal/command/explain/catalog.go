package explain

import (
	"cmp"
	"regexp"

	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
)

// Signatures returns what the `bug` variant of each scenario expects at its end,
// on each of its platforms.
func Signatures(scenarios []*scenario.Scenario) []Signature {
	var signatures []Signature
	for _, s := range scenarios {
		bug := s.Case(scenario.BugVariant, "")
		for _, platform := range bug.Platforms {
			signatures = append(signatures, signatureOf(bug, platform))
		}
	}
	return signatures
}

func signatureOf(c scenario.Case, platform string) Signature {
	signature := Signature{Scenario: c.Scenario}
	for _, e := range c.Expect {
		switch {
		case !e.AppliesOn(platform):
		case e.Drift != nil:
			if e.Drift.Path != "" {
				signature.Paths = append(signature.Paths, e.Drift.Path)
			}
			if e.Drift.Input != "" {
				signature.Inputs = append(signature.Inputs, e.Drift.Input)
			}
			signature.Pools = append(signature.Pools, cmp.Or(e.Drift.Pool, mco.Master))
			signature.Diffs = appendPattern(signature.Diffs, e.Drift.Diff)
		case e.Nodes != nil:
			signature.Reasons = appendPattern(signature.Reasons, e.Nodes.Reason)
			signature.Logs = appendPattern(signature.Logs, e.Nodes.Log)
		}
	}
	return signature
}

func appendPattern(patterns []*regexp.Regexp, pattern scenario.Pattern) []*regexp.Regexp {
	if compiled, err := regexp.Compile(string(pattern)); err == nil && pattern != "" {
		return append(patterns, compiled)
	}
	return patterns
}
