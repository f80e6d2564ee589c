package gate

import (
	"context"
	"slices"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/harness/internal/suite"
	"github.com/mcosim/mcosim/internal/release"
)

// trial is one case of the gate.
type trial struct {
	scenario.Case
	// unjudged says why the case is not played, if it is not.
	unjudged string
	// open says why the build is expected to have the bug. The case is then the `bug` variant.
	open string
	// guard is played instead if the build turns out not to have an open bug.
	guard *scenario.Case
}

// planner chooses the cases. It first plays each on the model of the build's
// release: a case that fails even there would blame the build for the model's doing.
type planner struct {
	suite.Options
	model *suite.Harness
}

func (p planner) trials(ctx context.Context, s *scenario.Scenario) (trials []trial, err error) {
	if _, aboutABug := s.Variants[scenario.BugVariant]; aboutABug {
		return []trial{p.trialOfBug(ctx, s)}, context.Cause(ctx)
	}
	for _, variant := range s.VariantNames() {
		c := s.Case(variant, "")
		trials = append(trials, trial{Case: c, unjudged: p.obstacle(ctx, c)})
	}
	return trials, context.Cause(ctx)
}

func (p planner) trialOfBug(ctx context.Context, s *scenario.Scenario) trial {
	bug := s.Case(scenario.BugVariant, "")
	i := slices.IndexFunc(guardVariants, func(name string) bool { _, ok := s.Variants[name]; return ok })
	t := trial{Case: bug}
	if i >= 0 {
		t.Case = s.Case(guardVariants[i], "")
	}
	t.unjudged = p.Components.Unjudged(t.Case)
	switch build := p.Components.Release(); {
	case t.unjudged != "":
	case i < 0 && slices.Index(release.Names(), build) < slices.Index(release.Names(), bug.Release):
		t.unjudged = "it arose after " + build
	case i < 0:
		t.open, t.unjudged = "upstream has no fix yet", p.obstacle(ctx, bug)
	default:
		if t.unjudged = p.obstacle(ctx, t.Case); t.unjudged != "" && p.SkipReason(t.Case) == "" &&
			p.Components.Unjudged(bug) == "" && p.obstacle(ctx, bug) == "" {
			return trial{Case: bug, open: build + " has no fix", guard: &t.Case}
		}
	}
	return t
}

// guardVariants are those that can show a build to be free of a bug, the best first.
var guardVariants = []string{scenario.GateVariant, scenario.FixedVariant}

// obstacle says why a case cannot be asked of the build, or is empty if it can.
func (p planner) obstacle(ctx context.Context, c scenario.Case) string {
	if reason := p.SkipReason(c); reason != "" {
		return reason
	}
	if r, err := p.model.Run(ctx, p.Components.Adapt(c)); err != nil || !r.Passed {
		return "the case does not carry over to " + p.Components.Release() + ": it fails on the model of that release too"
	}
	return ""
}

func (t trial) verdict(verdict result.BugVerdict, reason string) result.Bug {
	return result.Bug{Scenario: t.Scenario, Verdict: verdict, Reason: reason}
}
