package explain

import (
	"context"
	"slices"

	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/run"
	"github.com/mcosim/mcosim/harness/internal/scenario"
)

// Signatures returns what the `bug` variant of each scenario expects at its end,
// on each of its platforms.
func Signatures(ctx context.Context, scenarios []*scenario.Scenario) []Signature {
	var signatures []Signature
	for _, s := range scenarios {
		for _, platform := range s.Case(scenario.BugVariant, "").Platforms {
			bug := s.Case(scenario.BugVariant, platform)
			signature := signatureOf(bug)
			signature.In = func(release string) bool { return showsIn(ctx, bug, release) }
			signatures = append(signatures, signature)
		}
	}
	return signatures
}

func signatureOf(c scenario.Case) Signature {
	signature := Signature{Scenario: c.Scenario, Platform: c.Platform}
	for _, e := range c.Expect {
		switch {
		case !e.AppliesOn(c.Platform):
		case e.Drift != nil:
			signature.Drifts = append(signature.Drifts, *e.Drift)
		case e.Nodes != nil:
			signature.Reasons = appendGiven(signature.Reasons, e.Nodes.Reason, e.Nodes.Diverged)
			signature.Logs = appendGiven(signature.Logs, e.Nodes.Log)
		}
	}
	return signature
}

func appendGiven(patterns []scenario.Pattern, more ...scenario.Pattern) []scenario.Pattern {
	return append(patterns, slices.DeleteFunc(more, func(p scenario.Pattern) bool { return p == "" })...)
}

// showsIn plays a bug in another release. One that rests on a particular build or upgrade fits no other.
func showsIn(ctx context.Context, bug scenario.Case, release string) bool {
	upgrades := slices.DeleteFunc(slices.Clone(bug.Steps), func(step scenario.Step) bool { return step.Upgrade == nil })
	if bug.Release == release || slices.ContainsFunc(upgrades, func(step scenario.Step) bool { return step.Upgrade.Release == release }) {
		return true
	}
	if len(upgrades)+len(bug.Switches()) > 0 {
		return false
	}
	// The nodes' messages for one drift change from release to release.
	if drifts := slices.DeleteFunc(slices.Clone(bug.Expect), func(e scenario.Expectation) bool { return e.Drift == nil }); len(drifts) > 0 {
		bug.Expect = drifts
	}
	bug.Release = release
	plan, err := run.PlanOf(bug)
	if err != nil {
		return false
	}
	played, err := run.Run(ctx, plan, run.InMemory())
	return err == nil && len(expect.Judge(bug, played)) == 0
}
