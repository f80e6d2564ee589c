// Package explore searches a release for failures that nobody has written down.
// It generates installs, day-2 steps, orders and faults from a seed, holds each
// run against the invariants, and shrinks what breaks one to a scenario.
//
// What a run finds on the model depends on the release, the seed and its number
// alone, so neither the number of cores nor sharding changes a report.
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
	"github.com/mcosim/mcosim/harness/internal/suite"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/release"
)

// Options describe a search.
type Options struct {
	Release string
	Seed    uint64
	// Runs is the number in all shards together.
	Runs  int
	Shard result.Shard
	// Progress, if set, is called after each run, one call at a time.
	Progress func(done, total, findings int)
	// Build, if set, says how to run a real build of the release. Each run is then played on it too, Jobs at a time.
	Build *suite.Options
	Jobs  int
}

type search struct {
	Options
	profile *release.Profile
	model   subject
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
	s := &search{options, profile, newSubject(options.Release)}
	s.model.play = func(ctx context.Context, c scenario.Case, order uint64) (*record.Record, error) {
		plan, err := run.PlanFor(c, profile)
		if err != nil {
			return nil, err
		}
		plan.Seed = order
		return run.Run(ctx, plan, run.InMemory())
	}
	return s, err
}

func (s *search) all(ctx context.Context) (Report, error) {
	report := Report{Release: s.Release, Seed: s.Seed, Findings: []Finding{}}
	if shard := s.Shard; shard.Count > 1 {
		report.Shard = &Shard{Index: shard.Index, Count: shard.Count, TotalRuns: s.Runs}
	}
	// The shard has every stride-th run, from the first.
	first, stride := max(s.Shard.Index, 1), max(s.Shard.Count, 1)
	total := (s.Runs + stride - first) / stride
	var mu sync.Mutex
	playNth := func(n int, examine examiner) error {
		outcome := s.one(ctx, first+n*stride, examine)
		mu.Lock()
		defer mu.Unlock()
		report.absorb(outcome)
		if s.Progress != nil {
			s.Progress(report.Runs, total, len(report.Findings))
		}
		return context.Cause(ctx)
	}
	if s.Build != nil {
		report.Components = s.Build.Components.Implementations()
		err := s.eachOnBuild(ctx, total, playNth)
		return report, err
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for n := 0; n < total && ctx.Err() == nil; n++ {
		group.Go(func() error { return playNth(n, s.onModel) })
	}
	err := cmp.Or(group.Wait(), context.Cause(ctx))
	return report, err
}

// An examiner plays a trial. Findings that it returns count even beside an error.
type examiner func(ctx context.Context, t trial) (findings []Finding, differences []string, err error)

// one returns the report of a single run.
func (s *search) one(ctx context.Context, number int, examine examiner) (report Report) {
	report.Runs = 1
	var t trial
	blame := func(problem string) {
		report.Errors = append(report.Errors, RunError{Run: number, Inputs: t.texts(), Error: problem})
	}
	defer func() {
		if reason := recover(); reason != nil {
			blame(fmt.Sprintf("panic: %v\n%s", reason, debug.Stack()))
		}
	}()
	t = s.trialOf(number)
	findings, differences, err := examine(ctx, t)
	if err != nil {
		blame(err.Error())
	}
	if len(differences) > 0 {
		report.Disagreements = []Disagreement{{Run: number, Inputs: t.texts(), Differences: differences}}
	}
	for _, finding := range findings {
		if !slices.ContainsFunc(report.Findings, finding.sameCause) {
			finding.Run, finding.Runs = number, 1
			report.Findings = append(report.Findings, finding)
		}
	}
	return report
}

func (s *search) onModel(ctx context.Context, t trial) ([]Finding, []string, error) {
	played, err := s.model.judge(ctx, t)
	if err != nil {
		return nil, nil, err
	}
	findings, err := pursueEach(played.violations, func(v expect.Violation) (Finding, error) { return s.model.pursue(ctx, t, v) })
	return findings, nil, err
}

func pursueEach(violations []expect.Violation, pursue func(expect.Violation) (Finding, error)) (findings []Finding, failed error) {
	for _, violation := range violations {
		if finding, err := pursue(violation); err != nil {
			failed = errors.Join(failed, fmt.Errorf("shrinking %s: %w", violation.Invariant, err))
		} else {
			findings = append(findings, finding)
		}
	}
	return findings, failed
}
