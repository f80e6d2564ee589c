// Package explore searches a release for failures that nobody has written down.
// It generates installs, day-2 steps, orders and faults from a seed, holds each
// run against the invariants, and shrinks what breaks one to a scenario.
//
// What a run finds depends on the release, the seed and its number alone, so
// neither the number of cores nor sharding changes a report.
package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/run"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mask"
	"github.com/mcosim/mcosim/internal/memo"
	"github.com/mcosim/mcosim/sim/release"
)

// remembered is how many verdicts and findings are kept. Shrinking leads many
// runs to the same small trials.
const remembered = 8192

// Options describe a search.
type Options struct {
	Release string
	Seed    uint64
	// Runs is the number in all shards together.
	Runs  int
	Shard result.Shard
	// Progress, if set, is called after each run, one call at a time.
	Progress func(done, total, findings int)
}

type search struct {
	Options
	profile  *release.Profile
	player   func(context.Context, run.Plan, run.Environment) (*record.Record, error)
	verdicts memo.Cache[[]expect.Violation]
	findings memo.Cache[Finding]
}

// Search plays this shard's runs on all cores. A run that goes wrong is in the
// report's Errors, and does not stop the others.
func Search(ctx context.Context, options Options) (Report, error) {
	s, err := newSearch(options)
	if err != nil {
		return Report{}, err
	}
	return s.all(ctx)
}

func newSearch(options Options) (*search, error) {
	if options.Runs < 1 {
		return nil, exit.BadInput.Errorf("the number of runs must be at least 1, not %d", options.Runs)
	}
	profile, err := release.Load(options.Release)
	return &search{options, profile, run.Run, memo.New[[]expect.Violation](remembered), memo.New[Finding](remembered)}, err
}

func (s *search) all(ctx context.Context) (Report, error) {
	report := Report{Release: s.Release, Seed: s.Seed, Findings: []Finding{}}
	total := s.Runs
	if shard := s.Shard; shard.Count > 1 {
		report.Shard = &Shard{Index: shard.Index, Count: shard.Count, TotalRuns: s.Runs}
		total = (s.Runs + shard.Count - shard.Index) / shard.Count
	}
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for n := 0; n < s.Runs && ctx.Err() == nil; n++ {
		if !s.Shard.Has(n) {
			continue
		}
		group.Go(func() error {
			outcome := s.one(ctx, n+1)
			mu.Lock()
			defer mu.Unlock()
			report.absorb(outcome)
			if s.Progress != nil {
				s.Progress(report.Runs, total, len(report.Findings))
			}
			return context.Cause(ctx)
		})
	}
	return report, cmp.Or(group.Wait(), context.Cause(ctx))
}

// one returns the report of a single run.
func (s *search) one(ctx context.Context, number int) (report Report) {
	report.Runs = 1
	var t trial
	blame := func(problem string) {
		report.Errors = append(report.Errors, RunError{Run: number, Inputs: t.texts(), Error: mask.Text(problem)})
	}
	defer func() {
		if reason := recover(); reason != nil {
			blame(fmt.Sprintf("panic: %v\n%s", reason, debug.Stack()))
		}
	}()
	t = generate(s.profile, s.Seed, number)
	violations, err := s.judge(ctx, t)
	if err != nil {
		blame(err.Error())
	}
	for _, violation := range violations {
		finding, err := s.pursue(ctx, t, violation)
		if err != nil {
			blame(fmt.Sprintf("shrinking %s: %v", violation.Invariant, err))
		} else if !slices.ContainsFunc(report.Findings, finding.sameCause) {
			finding.Run, finding.Runs = number, 1
			report.Findings = append(report.Findings, finding)
		}
	}
	return report
}

// pursue shrinks a trial for as long as it shows the same symptom.
func (s *search) pursue(ctx context.Context, t trial, violation expect.Violation) (Finding, error) {
	var broken error
	t = shrink(t, func(candidate trial) bool {
		violations, err := s.judge(ctx, candidate)
		if err != nil && broken == nil && !errors.Is(err, errImpossible) {
			broken = fmt.Errorf("with only %q: %w", candidate.texts(), err)
		}
		i := slices.IndexFunc(violations, violation.Like)
		if i >= 0 {
			violation = violations[i]
		}
		return i >= 0
	})
	if broken != nil {
		return Finding{}, broken
	}
	key := memo.KeyOf(s.identify(t), mustJSON(t.texts()), []byte(violation.Symptom))
	return s.findings.Get(key, func() (Finding, error) { return s.writeUp(ctx, t, violation) })
}

// errImpossible is the fate of a part of a trial that, say, deletes what it no longer creates.
var errImpossible = errors.New("a step could not be carried out")

func (s *search) identify(t trial) []byte {
	return fmt.Appendf(mustJSON(t.setup(s.Release)), "%d", t.order())
}

func (s *search) judge(ctx context.Context, t trial) ([]expect.Violation, error) {
	return s.verdicts.Get(memo.KeyOf(s.identify(t)), func() ([]expect.Violation, error) {
		draft := &scenario.Scenario{Setup: t.setup(s.Release)}
		rec, err := s.play(ctx, draft.Case(scenario.BugVariant, ""), t.order())
		if err != nil {
			return nil, err
		}
		if len(rec.Mishaps) > 0 {
			return nil, fmt.Errorf("%w: wanted %s, but %s", errImpossible, rec.Mishaps[0].Wanted, rec.Mishaps[0].Got)
		}
		return expect.Violations(rec)
	})
}

func (s *search) play(ctx context.Context, c scenario.Case, order uint64) (*record.Record, error) {
	plan, err := run.PlanFor(c, s.profile)
	if err != nil {
		return nil, err
	}
	plan.Seed = order
	return s.player(ctx, plan, run.InMemory())
}
