package gate

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/output/term"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/harness/internal/suite"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/release"
)

// outcome is a case that has been played, with the gate's verdict on it.
type outcome struct {
	result.Result
	played  scenario.Case
	verdict result.BugVerdict
	reason  string
	// err is why there is no verdict on a case that should have had one.
	err error
}

// try plays a case, and plays it again if it fails. A second try cannot help if a log is not understood.
func (g *gate) try(ctx context.Context, h *suite.Harness, c scenario.Case) outcome {
	o := g.attempt(ctx, h, c)
	if first := o; !o.Passed && ctx.Err() == nil && exit.CodeOf(o.err) != exit.CannotTell {
		got := strings.Join(strings.Fields(o.Failures[0].Got), " ")
		g.mu.Lock()
		fmt.Fprintf(g.Progress, "        %s failed, and is played again: %.200s\n", c.ID, term.Escape(got))
		g.mu.Unlock()
		o = g.attempt(ctx, h, c)
		if o.Seconds += first.Seconds; o.Passed {
			o.Unstable, o.Artifacts = first.Failures, first.Artifacts
			o.verdict, o.reason = result.Unstable, "a first run failed, and a second passed"
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.played++; ctx.Err() == nil {
		fmt.Fprintf(g.Progress, "[%2d/%d] %-9s %s (%.0fs)\n", g.played, g.total, o.verdict, o.ID, o.Seconds)
	}
	return o
}

// attempt takes a failure on a branch that is older than the fix for an open bug, if the bug shows there as written.
func (g *gate) attempt(ctx context.Context, h *suite.Harness, c scenario.Case) outcome {
	o := judge(ctx, h, c)
	bug, aboutABug := c.Source.Bug()
	if o.verdict != result.Regressed || !aboutABug || !release.Before(o.Release, c.Source.FixedIn()) {
		return o
	}
	bug.Role = scenario.OpenBug
	if r := g.Resolve(bug); r.Skip == nil && r.Unjudged == "" {
		if open := judge(ctx, h, bug); open.verdict == result.Open {
			open.reason = o.Release + " has no fix"
			return open
		}
	}
	return o
}

func judge(ctx context.Context, h *suite.Harness, c scenario.Case) outcome {
	r, err := h.Run(ctx, c)
	_, crashed := errors.AsType[component.Crash](err)
	switch open := c.Role == scenario.OpenBug; {
	case crashed:
		return outcome{r, c, result.Regressed, "a program died, stalled or was denied a request", nil}
	case err != nil:
		return outcome{r, c, result.Unjudged, "an error cut the case short", err}
	case r.Unjudged != "":
		return outcome{r, c, result.Unjudged, r.Unjudged, exit.CannotTell.Errorf("%s: %s", c.ID, r.Unjudged)}
	case open && r.Passed:
		return outcome{r, c, result.Open, "upstream has no fix yet", nil}
	case open && r.Outcome == result.Healthy:
		r.Passed, r.Failures = true, nil
		return outcome{r, c, result.Guarded, "this build is healthy, though the scenario knows of no fix", nil}
	case r.Passed:
		return outcome{r, c, result.Guarded, "the build met the inputs, and behaved", nil}
	case r.Outcome == result.Reproduces && !open:
		return outcome{r, c, result.Regressed, "the bug is back: " + c.Source.Summary, nil}
	}
	return outcome{r, c, result.Regressed, "the variant " + c.Variant + " fails on this build", nil}
}
