package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mcosim/mcosim/harness/internal/judge/diagnose"
	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/output/report"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/run"
	"github.com/mcosim/mcosim/harness/internal/run/api"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mask"
	"github.com/mcosim/mcosim/internal/mco"
)

// Run resolves a case, plays it, records it and judges the record. An error means that there
// is no verdict; the result then has not passed, and says why.
func (h *Harness) Run(ctx context.Context, c scenario.Case) (result.Result, error) {
	began := time.Now()
	resolved := h.options.Resolve(c)
	if h.options.Stages != nil && h.options.Components.Describe().Real != nil {
		// Each line names its case, since several may run side by side.
		h.env.Announce = func(stage string) {
			h.options.Stages.Printf("%5.0fs %s  %s", time.Since(began).Seconds(), c.ID, stage)
		}
	}
	r, err := h.verdict(ctx, resolved.Case)
	if err != nil {
		r = result.Result{Outcome: result.NoVerdict, Failures: []result.Failure{{Where: c.Where(), Wanted: "a verdict", Got: err.Error()}}}
		err = fmt.Errorf("%s: %w", c.ID, err)
	}
	r.ID, r.Release, r.Unjudged = c.ID, resolved.Case.Release, cmp.Or(resolved.Unjudged, r.Unjudged)
	if r.Components = h.options.Components.Implementations(); r.Components.Subject() == result.SomeReal {
		r.Moved, r.Dropped, r.Relaxed = resolved.Moved, resolved.Dropped, append([]string{}, resolved.Relaxed...)
	}
	r.Subject, r.Backend, r.Nodes, r.Seed = r.Components.Subject(), h.options.Backend, h.env.Nodes.Name(), h.options.Seed
	r.Build, r.Seconds = h.options.Components.Summary(), time.Since(began).Round(time.Millisecond).Seconds()
	return r, err
}

func (h *Harness) verdict(ctx context.Context, c scenario.Case) (result.Result, error) {
	if err := h.options.RemoveRecords(c); err != nil {
		return result.Result{}, err
	}
	rec, err := h.Record(ctx, c)
	if err != nil {
		return result.Result{}, err
	}
	r, err := judge(c, rec)
	if err != nil {
		return r, err
	}
	if r.Outcome == result.Healthy && len(rec.Mishaps) > 0 && len(h.options.Components.Describe().Real) > 0 {
		r.Unjudged = fmt.Sprintf("the build never met the inputs: the case wanted %s, but %s", rec.Mishaps[0].Wanted, rec.Mishaps[0].Got)
	}
	if h.options.Timelines {
		r.Timeline, r.Source = report.Events(rec), mask.Source(c.Source.Text())
	}
	r.Artifacts, err = h.keepRecord(c.ID, r.Passed, rec)
	return r, err
}

// Record plays a resolved case, without judging it.
func (h *Harness) Record(ctx context.Context, c scenario.Case) (*record.Record, error) {
	plan, err := run.PlanOf(c)
	if err != nil {
		return nil, err
	}
	return h.Play(ctx, plan)
}

// Play runs a plan on an empty control plane. If the components have a release,
// the plan's profile should be that one.
func (h *Harness) Play(ctx context.Context, plan run.Plan) (*record.Record, error) {
	ctx, done := h.WhileUp(ctx)
	defer done()
	if err := h.vacate(ctx); err != nil {
		return nil, err
	}
	plan.Seed = h.options.Seed
	h.kept = run.New(plan, h.env)
	rec, err := h.kept.Play(ctx)
	if errors.Is(err, api.ErrServerFailed) && h.plane != nil {
		err = blameLoss(ctx, err)
	}
	if !h.options.Keep {
		err = errors.Join(err, h.closeKept())
	}
	return rec, err
}

func judge(c scenario.Case, rec *record.Record) (result.Result, error) {
	r := result.Result{
		Outcome:    expect.Classify(c, rec),
		Failures:   expect.Failures(c, rec),
		Conditions: expect.OperatorConditions(rec.Final.Objects),
	}
	r.Passed = len(r.Failures) == 0
	for _, machine := range rec.Final.Machines {
		r.Reboots += machine.Reboots
	}
	mismatch, causes, err := diagnose.Install(rec, rec.Final, mco.Master)
	r.Mismatch, r.Causes = mismatch, append([]result.Cause{}, causes...)
	// A variant beside the bug may show it as another drift.
	r.ShowsBug = r.Passed && c.Role.ShowsBug() || r.Outcome == result.Reproduces && (mismatch != nil || expect.ShowsSignature(c, rec))
	return r, err
}
