package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/memo"
)

// Finding is one cause of a broken invariant, with its smallest case.
type Finding struct {
	// Name follows from the release, the invariant and the sorts of input that it
	// takes, so it is the same under every seed.
	Name      string           `json:"name"`
	Invariant expect.Invariant `json:"invariant"`
	Summary   string           `json:"summary"`
	// Inputs is all that the smallest case adds to a plain install.
	Inputs []string       `json:"inputs"`
	Causes []result.Cause `json:"causes"`
	// Runs is how many runs shrank to this cause, and Run the one that the case comes from.
	Runs int `json:"runs"`
	Run  int `json:"run"`
	// ReplaySeed is set if the case fails only in that order of simultaneous work.
	ReplaySeed uint64 `json:"replaySeed,omitempty"`
	// OnlyOnBuild says that the case was shrunk on a real build, and needs one to replay.
	OnlyOnBuild bool `json:"onlyOnBuild,omitempty"`
	// Intermittent says that the build failed the case once, and then passed it.
	Intermittent bool `json:"intermittent,omitempty"`
	// Scenario is the case as a scenario file that expects the failure.
	Scenario string `json:"scenario"`
}

func (f Finding) sameCause(other Finding) bool { return f.Name == other.Name }

// compareCases puts the better example of a cause first.
func compareCases(a, b Finding) int {
	return cmp.Or(cmp.Compare(len(a.Inputs), len(b.Inputs)), cmp.Compare(a.Run, b.Run))
}

// writeUp turns a minimal trial into a scenario file, and sees that the file replays.
func (s subject) writeUp(ctx context.Context, t trial, violation expect.Violation) (Finding, error) {
	f := Finding{
		Name:       nameFor(s.release, violation.Invariant, t.classes()),
		Invariant:  violation.Invariant,
		Summary:    violation.Detail,
		Inputs:     t.texts(),
		Causes:     append([]result.Cause{}, violation.Causes...),
		ReplaySeed: t.order(),
	}
	written := &scenario.Scenario{
		APIVersion: scenario.APIVersion,
		Kind:       scenario.Kind,
		Name:       f.Name,
		Summary:    strings.ToUpper(violation.Symptom[:1]) + violation.Symptom[1:] + ".",
		Cause:      "It takes no more than this: " + strings.Join(slices.Insert(t.texts(), 0, "release "+s.release), "; ") + ".",
		Setup:      t.setup(s.release),
		Variants:   map[string]scenario.Variant{scenario.BugVariant: {Expect: violation.Expect}},
	}
	insistOnPoints(written.Install.Steps)
	insistOnPoints(written.Steps)
	text, err := scenario.Marshal(written)
	if f.Scenario = string(text); err != nil {
		return f, err
	}
	return f, s.replay(ctx, f)
}

// insistOnPoints makes a scenario fail if a fault misses: in a minimal trial all have struck.
func insistOnPoints(steps []scenario.Step) {
	for i, step := range steps {
		if step.At != nil {
			steps[i].At = new(*step.At)
			steps[i].At.Optional = false
		}
		if step.Fail != nil {
			steps[i].Fail = new(*step.Fail)
			steps[i].Fail.Optional = false
		}
	}
}

var errNoReplay = errors.New("the scenario does not replay")

func (s subject) replay(ctx context.Context, f Finding) error {
	parsed, err := scenario.Parse(f.Name+".yaml", []byte(f.Scenario))
	if err != nil {
		return err
	}
	c := parsed.Case(scenario.BugVariant, "")
	rec, err := s.play(ctx, c, f.ReplaySeed)
	if err != nil {
		return err
	}
	if failures := expect.Failures(c, rec); len(failures) > 0 {
		return fmt.Errorf("%w: wanted %s, got %s", errNoReplay, failures[0].Wanted, failures[0].Got)
	}
	return nil
}

var filler = regexp.MustCompile(`(?:\b(?:with|an?|in|install-config)\b|[^a-z0-9])+`)

// nameFor is readable at the front, and told apart by a digest where that is cut off.
func nameFor(release string, invariant expect.Invariant, classes []string) string {
	const readable = 48
	cause := strings.ToLower(strings.Join(classes, " "))
	words := filler.ReplaceAllString(cmp.Or(cause, "plain install"), "-")
	digest := memo.KeyOf([]byte(release), []byte(invariant), []byte(cause))
	return fmt.Sprintf("%s-%x", strings.Trim(words[:min(len(words), readable)], "-"), digest[:3])
}
