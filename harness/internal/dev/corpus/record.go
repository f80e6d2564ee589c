package corpus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/harness/internal/suite"
)

// Record plays cases in the release of a real build, and stores each in folder as soon as it ends.
// It passes over those that the build cannot play as they are written. One that goes wrong does not stop the others.
func Record(ctx context.Context, folder string, cases []scenario.Case, options suite.Options, jobs int) (err error) {
	build := options.Components
	all, err := ReadRecordings(folder)
	if err := errors.Join(err, options.Validate()); err != nil {
		return err
	}
	recorded := Recordings{}
	maps.Copy(recorded, all[build.Release()])
	cases = slices.DeleteFunc(slices.Clone(cases), func(c scenario.Case) bool {
		c.Release = build.Release()
		reason := cmp.Or(options.SkipReason(c), build.Alters(c))
		if len(c.Extras.Outside()) < len(c.Extras.Producers) {
			reason = "it has a producer that stands for a part of the controller"
		}
		if reason != "" {
			fmt.Fprintf(options.Progress, "Skipped %s: %s\n", Name(c), reason)
		}
		return reason != ""
	})
	if len(cases) == 0 {
		return errors.New("nothing to record")
	}
	harness, err := suite.Open(ctx, options)
	if err != nil {
		return err
	}
	var mu sync.Mutex
	var failures []error
	err = harness.Each(ctx, cmp.Or(jobs, options.DefaultJobs()), len(cases), func(h *suite.Harness, i int) error {
		recording, err := recordOne(ctx, h, build, cases[i])
		mu.Lock()
		defer mu.Unlock()
		if err != nil {
			fmt.Fprintf(options.Progress, "Failed %s: %v\n", Name(cases[i]), err)
			failures = append(failures, fmt.Errorf("%s was not recorded", Name(cases[i])))
			return context.Cause(ctx)
		}
		fmt.Fprintln(options.Progress, "Recorded", Name(cases[i]))
		recorded[Name(cases[i])] = recording
		return recorded.write(folder, build.Release())
	})
	return errors.Join(append(failures, err, harness.Close())...)
}

func recordOne(ctx context.Context, h *suite.Harness, build component.Set, c scenario.Case) (Recording, error) {
	adapted := build.Adapt(c)
	rec, err := h.Record(ctx, adapted)
	if err != nil {
		return Recording{}, err
	}
	if doubts := build.Doubts(adapted, rec); len(doubts) > 0 {
		return Recording{}, errors.New(doubts[0].Got)
	}
	programs, _, _ := strings.Cut(build.Summary(), ", as release")
	recording := Recording{Build: programs, Inputs: digest(c)}
	recording.Confirms = c.Variant == scenario.BugVariant && build.Unjudged(c) == "" && len(expect.Judge(adapted, rec)) == 0
	recording.Observation, err = expect.Observe(rec)
	return recording, err
}
