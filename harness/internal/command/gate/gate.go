// Package gate judges a real build by every known bug whose component it has.
package gate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/output/term"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/harness/internal/suite"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mask"
	"github.com/mcosim/mcosim/internal/prose"
)

// Options say what to judge, and how.
type Options struct {
	suite.Options
	Jobs  int
	Shard result.Shard
	// Replay returns the command that plays one case on the same build.
	Replay func(scenario.Case) string
}

// Run returns a verdict on each scenario. A fault of the environment in one
// case does not stop the others, and is the report's Aborted.
func Run(ctx context.Context, scenarios []*scenario.Scenario, options Options) (report result.Report, err error) {
	if err := options.Validate(); err != nil {
		return report, err
	}
	trials, err := plan(ctx, scenarios, options)
	if err != nil {
		return report, err
	}
	report = result.Report{Results: []result.Result{}, Bugs: []result.Bug{}, Shard: options.Shard.String()}
	if report.Shard != "" {
		report.Selection = selectionOf(trials, options.Components)
	}
	var mine []trial
	for i, t := range trials {
		switch {
		case !options.Shard.Has(i):
		case t.unjudged != "":
			report.Skipped = append(report.Skipped, result.Skipped{ID: t.ID, Reason: t.unjudged})
			report.Bugs = append(report.Bugs, t.verdict(result.Unjudged, t.unjudged))
		default:
			mine = append(mine, t)
		}
	}
	if len(mine) > 0 {
		err = playAll(ctx, mine, options, &report)
	}
	slices.SortFunc(report.Results, func(a, b result.Result) int { return cmp.Compare(a.String(), b.String()) })
	report.Bugs = append([]result.Bug{}, result.FoldBugs(report.Bugs)...)
	return report, err
}

// selectionOf is a digest of what the shards of one gate have in common, the build included.
func selectionOf(trials []trial, components component.Set) string {
	digest := sha256.New()
	fmt.Fprintln(digest, components.Implementations(), components.Release(), components.Version())
	for _, t := range trials {
		fmt.Fprintln(digest, t.ID)
	}
	return fmt.Sprintf("%.8x", digest.Sum(nil))
}

// plan returns the trials to play, the longest first, and then the others.
func plan(ctx context.Context, scenarios []*scenario.Scenario, options Options) (trials []trial, err error) {
	model, err := suite.Open(ctx, suite.Options{Backend: suite.Memory, NoRecords: true})
	if err != nil {
		return nil, err
	}
	defer model.Close()
	for _, s := range scenarios {
		more, err := planner{options.Options, model}.trials(ctx, s)
		if err != nil {
			return nil, err
		}
		trials = append(trials, more...)
	}
	length := func(t trial) int {
		if t.unjudged != "" {
			return -1
		}
		return len(t.Steps)
	}
	slices.SortStableFunc(trials, func(a, b trial) int { return length(b) - length(a) })
	return trials, nil
}

func playAll(ctx context.Context, trials []trial, options Options, report *result.Report) error {
	harness, err := suite.Open(ctx, options.Options)
	if err != nil {
		return err
	}
	jobs := min(cmp.Or(options.Jobs, options.DefaultJobs()), len(trials))
	progress := options.Progress
	fmt.Fprintf(progress, "Playing %s, %d at a time\n", prose.Count(len(trials), "case"), jobs)
	var mu sync.Mutex
	played := 0
	err = harness.Each(ctx, jobs, len(trials), func(h *suite.Harness, i int) error {
		r, bug, err := trials[i].play(ctx, h, func(failed result.Result) {
			mu.Lock()
			defer mu.Unlock()
			got, _, _ := strings.Cut(failed.Failures[0].Got, "\n")
			fmt.Fprintf(progress, "        %s failed, and is played again: %.200s\n", failed.ID, term.Escape(got))
		})
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if bug.Verdict == result.Regressed {
			bug.Replay = options.Replay(trials[i].Source.Case(r.Variant, r.Platform))
		}
		mu.Lock()
		defer mu.Unlock()
		if err != nil && report.Aborted == nil {
			report.Aborted = &result.Abort{Message: mask.Text(err.Error()), ExitCode: exit.CodeOf(err)}
		}
		if bug.Verdict == result.Unjudged && err == nil {
			report.Skipped = append(report.Skipped, result.Skipped{ID: r.ID, Reason: bug.Reason})
		} else {
			report.Results = append(report.Results, r)
		}
		report.Bugs = append(report.Bugs, bug)
		played++
		fmt.Fprintf(progress, "[%2d/%d] %-9s %s (%.0fs)\n", played, len(trials), bug.Verdict, r.ID, r.Seconds)
		return nil
	})
	return errors.Join(err, harness.Close())
}

// play gives a case a second run if the first fails.
func (t trial) play(ctx context.Context, h *suite.Harness, again func(failed result.Result)) (result.Result, result.Bug, error) {
	r, bug, err := t.attempt(ctx, h)
	if r.Passed || ctx.Err() != nil {
		return r, bug, err
	}
	first := r
	again(first)
	r, bug, err = t.attempt(ctx, h)
	r.Seconds += first.Seconds
	if r.Passed {
		r.Unstable, bug.Reason = first.Failures, "a first run failed, and a second passed"
	}
	return r, bug, err
}

func (t trial) attempt(ctx context.Context, h *suite.Harness) (result.Result, result.Bug, error) {
	r, err := h.Run(ctx, t.Case)
	_, crashed := errors.AsType[component.Crash](err)
	switch {
	case crashed:
		return r, t.verdict(result.Regressed, "a program died or stalled"), nil
	case err != nil:
		return r, t.verdict(result.Unjudged, "an error cut the case short"), err
	case t.open != "" && r.Passed:
		return r, t.verdict(result.Open, t.open), nil
	case t.open != "" && r.Outcome == result.Healthy && t.guard != nil:
		return trial{Case: *t.guard}.attempt(ctx, h)
	case t.open != "" && r.Unjudged != "":
		return r, t.verdict(result.Unjudged, r.Unjudged), nil
	case t.open != "" && r.Outcome == result.Healthy:
		r.Passed, r.Failures = true, nil
		return r, t.verdict(result.Guarded, "this build is healthy, though the scenario knows of no fix"), nil
	case r.Passed:
		return r, t.verdict(result.Guarded, "the build met the inputs, and behaved"), nil
	case r.Outcome == result.Reproduces:
		return r, t.verdict(result.Regressed, "the bug is back: "+t.Source.Summary), nil
	}
	return r, t.verdict(result.Regressed, "the variant "+t.Variant+" fails on this build, and passes on the model of its release"), nil
}
