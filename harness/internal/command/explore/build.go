package explore

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/harness/internal/suite"
)

// A real controller takes half a minute for an install, and a minute for each rollout.
const (
	episodesOnBuild = 2
	triesOnBuild    = 20
)

// trialOf returns the trial of a run. For a real build, it drops unsupported steps and adds build-only inputs.
func (s *search) trialOf(run int) trial {
	if s.Build == nil {
		return generate(s.profile, s.Seed, run, maxEpisodes)
	}
	t := slices.DeleteFunc(generate(s.profile, s.Seed, run, episodesOnBuild), s.beyondBuild)
	if s.Build.Components.IsReal(component.ControllerName) {
		return append(foreignInput(s.Seed, run), t...)
	}
	return t
}

// beyondBuild reports whether a piece needs what the build does not offer: a point inside it, or a say in its timing.
func (s *search) beyondBuild(p piece) bool {
	alone := trial{p}.asCase(s.Release)
	alone.Steps = p.steps // a trial drops a fault that no change follows
	return p.order != 0 || p.wait != nil || s.Build.Resolve(alone).Skip != nil
}

// eachOnBuild calls playNth for each run, with an examiner that has a control plane to itself.
func (s *search) eachOnBuild(ctx context.Context, total int, playNth func(n int, examine examiner) error) error {
	harness, err := suite.Open(ctx, *s.Build)
	if err != nil {
		return err
	}
	shared := newSubject(s.Release)
	shared.tries = triesOnBuild
	err = harness.Each(ctx, cmp.Or(s.Jobs, s.Build.DefaultJobs()), total, func(h *suite.Harness, n int) error {
		build := shared
		build.play = func(ctx context.Context, c scenario.Case, _ uint64) (*record.Record, error) {
			return h.Record(ctx, s.Build.Resolve(c).Case)
		}
		return playNth(n, func(ctx context.Context, t trial) ([]Finding, []string, error) { return s.onBoth(ctx, build, t) })
	})
	return errors.Join(err, harness.Close())
}

// onBoth returns the build's findings, and how the model differs from it if that has read every input.
func (s *search) onBoth(ctx context.Context, build subject, t trial) ([]Finding, []string, error) {
	modelled, err := s.model.judge(ctx, t)
	if err != nil {
		return nil, nil, err
	}
	played, err := build.judge(ctx, t)
	if err != nil {
		return nil, nil, err
	}
	findings, err := pursueEach(played.violations, func(violation expect.Violation) (Finding, error) {
		// The model shrinks in seconds what takes the build an hour, so the build only confirms the result.
		if modelled.shows(violation) {
			small, err := s.model.minimize(ctx, t, violation)
			if err != nil {
				return Finding{}, err
			}
			if confirmed, err := build.judge(ctx, small); err == nil && confirmed.shows(violation) {
				return s.model.finding(ctx, small, violation)
			}
		}
		return pursueOnBuild(ctx, build, t, violation)
	})
	if slices.ContainsFunc(t, func(p piece) bool { return p.foreign }) {
		return findings, nil, err
	}
	return findings, expect.Differences(modelled.observed.InAnyOrder(), played.observed.InAnyOrder()), err
}

func pursueOnBuild(ctx context.Context, build subject, t trial, violation expect.Violation) (Finding, error) {
	if violation.Invariant == expect.MastersConfigExists {
		// Day 2 is most of the cost of each try, and seldom to blame.
		install := slices.DeleteFunc(slices.Clone(t), piece.isDay2)
		if played, err := build.judge(ctx, install); err == nil && played.shows(violation) {
			t = install
		}
	}
	finding, err := build.pursue(ctx, t, violation)
	finding.OnlyOnBuild = true
	if errors.Is(err, errNoReplay) {
		finding.Intermittent, err = true, nil
	}
	return finding, err
}
