package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/memo"
)

// remembered is how many verdicts and findings are kept. Shrinking leads many
// runs to the same small trials.
const remembered = 8192

// A subject is what trials are played on: the model, or a build.
type subject struct {
	release  string
	play     func(ctx context.Context, c scenario.Case, order uint64) (*record.Record, error)
	outcomes memo.Cache[outcome]
	findings memo.Cache[Finding]
	// tries limits the smaller trials that one shrink may play, unless it is 0.
	tries int
}

func newSubject(release string) subject {
	return subject{release: release, outcomes: memo.New[outcome](remembered), findings: memo.New[Finding](remembered)}
}

// outcome is what came of a trial.
type outcome struct {
	violations []expect.Violation
	observed   expect.Observation
}

func (o outcome) shows(violation expect.Violation) bool {
	return slices.ContainsFunc(o.violations, violation.Like)
}

// errImpossible is the fate of a part of a trial that, say, deletes what it no longer creates.
var errImpossible = errors.New("a step could not be carried out")

func (s subject) identify(t trial) []byte {
	return fmt.Appendf(mustJSON(t.setup(s.release)), "%d", t.order())
}

func (s subject) judge(ctx context.Context, t trial) (outcome, error) {
	return s.outcomes.Get(memo.KeyOf(s.identify(t)), func() (o outcome, err error) {
		rec, err := s.play(ctx, t.asCase(s.release), t.order())
		if err != nil {
			return o, err
		}
		if len(rec.Mishaps) > 0 {
			return o, fmt.Errorf("%w: wanted %s, but %s", errImpossible, rec.Mishaps[0].Wanted, rec.Mishaps[0].Got)
		}
		if o.violations, err = expect.Violations(rec); err == nil {
			o.observed, err = expect.Observe(rec)
		}
		return o, err
	})
}

// minimize shrinks a trial for as long as it shows the same symptom.
func (s subject) minimize(ctx context.Context, t trial, violation expect.Violation) (_ trial, broken error) {
	tried := 0
	t = shrink(t, func(candidate trial) bool {
		if tried++; s.tries > 0 && tried > s.tries {
			return false
		}
		played, err := s.judge(ctx, candidate)
		if err != nil && broken == nil && !errors.Is(err, errImpossible) {
			broken = fmt.Errorf("with only %q: %w", candidate.texts(), err)
		}
		return played.shows(violation)
	})
	return t, broken
}

// pursue makes a finding of a trial that shows a violation.
func (s subject) pursue(ctx context.Context, t trial, violation expect.Violation) (Finding, error) {
	t, err := s.minimize(ctx, t, violation)
	if err != nil {
		return Finding{}, err
	}
	return s.finding(ctx, t, violation)
}

// finding writes up a minimal trial, in the words of its own violation.
func (s subject) finding(ctx context.Context, t trial, like expect.Violation) (Finding, error) {
	return s.findings.Get(memo.KeyOf(s.identify(t), mustJSON(t.texts()), []byte(like.Symptom)), func() (Finding, error) {
		played, err := s.judge(ctx, t)
		if err != nil || !played.shows(like) {
			return Finding{}, cmp.Or(err, errors.New("it does not fail a second time"))
		}
		return s.writeUp(ctx, t, played.violations[slices.IndexFunc(played.violations, like.Like)])
	})
}
