package result

import (
	"cmp"
	"slices"

	"github.com/mcosim/mcosim/internal/exit"
)

// Bug is the gate's verdict on one scenario.
type Bug struct {
	Scenario string     `json:"scenario"`
	Verdict  BugVerdict `json:"verdict"`
	Reason   string     `json:"reason"`
	// Replay is the command that plays a regression again.
	Replay string `json:"replay,omitempty"`
	// Named says that the user asked for this scenario by name.
	Named bool `json:"named,omitempty"`
}

// PlainInstall is the scenario that every gate, and every shard of one, plays first.
const PlainInstall = "plain-install"

// BugVerdict is what a build does about a known bug.
type BugVerdict string

// The verdicts.
const (
	// Regressed means that the build misbehaved, and did so again on a second run.
	Regressed BugVerdict = "regressed"
	// Unstable means that the build misbehaved, and then behaved on a second run.
	Unstable BugVerdict = "unstable"
	// Open means that the build has the bug, and its release has no fix.
	Open BugVerdict = "open"
	// Guarded means that the component at fault was real, met the bug's inputs, and behaved.
	Guarded BugVerdict = "guarded"
	// Unjudged means that the fault lies outside the real components, or that the case cannot be played on them.
	Unjudged BugVerdict = "unjudged"
)

// BugVerdicts returns the verdicts, the most pressing first.
func BugVerdicts() []BugVerdict { return []BugVerdict{Regressed, Unstable, Open, Guarded, Unjudged} }

// FoldBugs keeps the most pressing verdict on each scenario, in the order of their names.
func FoldBugs(bugs []Bug) []Bug {
	rank := func(b Bug) int { return slices.Index(BugVerdicts(), b.Verdict) }
	sorted := slices.SortedFunc(slices.Values(bugs), func(a, b Bug) int {
		return cmp.Or(cmp.Compare(a.Scenario, b.Scenario), cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Reason, b.Reason))
	})
	return slices.CompactFunc(sorted, func(a, b Bug) bool { return a.Scenario == b.Scenario })
}

// BugsThatAre returns the report's bugs with this verdict.
func (r Report) BugsThatAre(verdict BugVerdict) []Bug {
	return slices.DeleteFunc(slices.Clone(r.Bugs), func(b Bug) bool { return b.Verdict != verdict })
}

// GateCode returns the exit code of a gate, and an error to tell with it.
// A regression decides, even if another case ended in an error.
func (r Report) GateCode() (exit.Code, error) {
	err := r.Aborted.Err()
	named := slices.IndexFunc(r.Bugs, func(b Bug) bool { return b.Named && b.Verdict == Unjudged })
	switch unstable := r.BugsThatAre(Unstable); {
	case len(r.BugsThatAre(Regressed)) > 0:
		return exit.Finding, err
	case err != nil:
	case len(unstable) > 0:
		err = exit.CannotTell.Errorf("%s is unstable: %s", unstable[0].Scenario, unstable[0].Reason)
	case named >= 0:
		err = exit.CannotTell.Errorf("%s was asked for, and is unjudged: %s", r.Bugs[named].Scenario, r.Bugs[named].Reason)
	case len(r.Results) == 0 && r.Shard == "":
		err = exit.BadInput.Errorf("nothing could be judged")
	}
	return exit.CodeOf(err), err
}

// IsGate reports whether the report is that of a gate, even one with no verdicts in its shard.
func (r Report) IsGate() bool { return r.Bugs != nil }

// BugOf returns the gate's verdict on a scenario, or nil if there is none.
func (r Report) BugOf(scenario string) *Bug {
	if i := slices.IndexFunc(r.Bugs, func(b Bug) bool { return b.Scenario == scenario }); i >= 0 {
		return &r.Bugs[i]
	}
	return nil
}
