// Package gate judges a real build by every known bug whose component it has.
package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/harness/internal/suite"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/prose"
)

// Options say what to judge, and how.
type Options struct {
	suite.Options
	Jobs  int
	Shard result.Shard
	// Catalog has the plain install, and the scenarios to judge unless Names narrows them.
	Catalog suite.Catalog
	// Names are scenarios of the catalog, or files.
	Names []string
	// Replay returns the command that plays one case on the same build.
	Replay func(scenario.Case) string
}

// gate is one judgement of a build.
type gate struct {
	Options
	// mu guards the rest, and Progress.
	mu            sync.Mutex
	report        result.Report
	played, total int
}

// Run returns a verdict on each scenario. An error in one case does not stop the
// others, and is the report's Aborted.
func Run(ctx context.Context, options Options) (result.Report, error) {
	g := &gate{Options: options}
	g.report = result.Report{Results: []result.Result{}, Shard: options.Shard.String()}
	all, err := options.Cases()
	if err := errors.Join(err, g.Validate()); err != nil {
		return g.report, err
	}
	if cases := g.plan(all); len(cases) > 0 {
		err = g.playAll(ctx, cases)
	}
	slices.SortFunc(g.report.Results, func(a, b result.Result) int { return cmp.Compare(a.String(), b.String()) })
	g.report.Bugs = append([]result.Bug{}, result.FoldBugs(g.report.Bugs)...)
	return g.report, err
}

// Cases returns what a gate would judge a build by, in all its shards.
func (o *Options) Cases() (cases []scenario.Case, err error) {
	names := o.Names
	if len(names) == 0 {
		names = o.Catalog.Names()
	}
	scenarios, err := o.Catalog.Load(names...)
	for _, s := range scenarios {
		cases = append(cases, casesOf(s)...)
	}
	return cases, err
}

// casesOf returns the variant that guards against a scenario's bug, or else the
// variant that shows it. In a scenario with no bug, every variant is a test.
func casesOf(s *scenario.Scenario) []scenario.Case {
	bug, aboutABug := s.Bug()
	if !aboutABug {
		all, _ := suite.Selection{}.Cases([]*scenario.Scenario{s}) // only a selection that names something can fail
		return all
	}
	if guard, fixed := s.Guard(); fixed {
		return []scenario.Case{guard}
	}
	return []scenario.Case{bug}
}

// plan returns this shard's cases, the longest first, and reports those that cannot be judged.
func (g *gate) plan(all []scenario.Case) []scenario.Case {
	var cases []scenario.Case
	var skipped []result.Skipped
	for _, c := range all {
		switch r := g.Resolve(c); {
		case r.Unjudged != "":
			skipped = append(skipped, result.Skipped{ID: c.ID, Reason: r.Unjudged})
		case r.Skip != nil:
			skipped = append(skipped, *r.Skip)
		default:
			cases = append(cases, c)
		}
	}
	slices.SortStableFunc(cases, func(a, b scenario.Case) int { return len(b.Steps) - len(a.Steps) })
	if g.report.Shard != "" {
		g.report.Selection = g.Digest(cases, skipped)
	}
	for _, skip := range result.Share(g.Shard, skipped) {
		if slices.ContainsFunc(cases, func(c scenario.Case) bool { return c.Scenario == skip.Scenario }) {
			g.report.Skipped = append(g.report.Skipped, skip)
		} else {
			g.leaveUnjudged(skip)
		}
	}
	return result.Share(g.Shard, cases)
}

func (g *gate) leaveUnjudged(skip result.Skipped) {
	g.report.Skipped = append(g.report.Skipped, skip)
	g.report.Bugs = append(g.report.Bugs, result.Bug{Scenario: skip.Scenario, Verdict: result.Unjudged, Reason: skip.Reason, Named: len(g.Names) > 0})
}

// playAll begins with the plain install. What breaks that would break every case, and only take longer to tell.
func (g *gate) playAll(ctx context.Context, cases []scenario.Case) (err error) {
	plain, err := g.Catalog.Load(result.PlainInstall)
	if err := errors.Join(err, g.RemoveRecords(cases...)); err != nil {
		return err
	}
	harness, err := suite.Open(ctx, g.Options.Options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, harness.Close()) }()
	first := casesOf(plain[0])[0]
	others := slices.DeleteFunc(slices.Clone(cases), func(c scenario.Case) bool { return c.Source.File == first.Source.File })
	jobs := min(cmp.Or(g.Jobs, g.DefaultJobs()), len(others))
	g.total = len(others) + 1
	if len(others) > 0 {
		fmt.Fprintf(g.Progress, "Playing a plain install, and then %s, %d at a time\n", prose.Count(len(others), "case"), jobs)
	}

	outcome := g.try(ctx, harness, first)
	if outcome.verdict != result.Guarded || len(others) < len(cases) {
		g.add(outcome)
	}
	if !outcome.Passed {
		for _, c := range others {
			g.leaveUnjudged(result.Skipped{ID: c.ID, Reason: "it was not played, since the plain install failed"})
		}
		return context.Cause(ctx)
	}
	return harness.Each(ctx, jobs, len(others), func(h *suite.Harness, i int) error {
		g.add(g.try(ctx, h, others[i]))
		return context.Cause(ctx)
	})
}

func (g *gate) add(o outcome) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if o.err != nil && g.report.Aborted == nil {
		g.report.Aborted = &result.Abort{Message: o.err.Error(), ExitCode: exit.CodeOf(o.err)}
	}
	bug := result.Bug{Scenario: o.Scenario, Verdict: o.verdict, Reason: o.reason}
	if o.verdict == result.Regressed || o.verdict == result.Unstable {
		bug.Replay = g.Replay(o.played)
	}
	g.report.Results, g.report.Bugs = append(g.report.Results, o.Result), append(g.report.Bugs, bug)
}
