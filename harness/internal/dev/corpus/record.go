package corpus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/harness/internal/suite"
)

// Record plays cases in the release of a real build, and stores each in folder as soon as it ends.
// It passes over those that the build cannot play as they are written. One that goes wrong does not stop the others.
func Record(ctx context.Context, folder string, cases []scenario.Case, options suite.Options, jobs int) (err error) {
	release := options.Components.Describe().Release
	all, err := ReadRecordings(folder)
	if err := errors.Join(err, options.Validate()); err != nil {
		return err
	}
	recorded := Recordings{}
	maps.Copy(recorded, all[release])
	var playable []scenario.Case
	for _, c := range cases {
		c.Release = release
		switch r := options.Resolve(c); {
		case r.Skip != nil:
			fmt.Fprintf(options.Progress, "Skipped %s: %s\n", Name(c), r.Skip.Reason)
		case len(r.Dropped) > 0:
			fmt.Fprintf(options.Progress, "Skipped %s: it depends on %s\n", Name(c), r.Dropped[0])
		default:
			playable = append(playable, c)
		}
	}
	if cases = playable; len(cases) == 0 {
		return errors.New("nothing to record")
	}
	harness, err := suite.Open(ctx, options)
	if err != nil {
		return err
	}
	var mu sync.Mutex
	var failures []error
	err = harness.Each(ctx, cmp.Or(jobs, options.DefaultJobs()), len(cases), func(h *suite.Harness, i int) error {
		recording, err := recordOne(ctx, h, options, cases[i])
		mu.Lock()
		defer mu.Unlock()
		if err != nil {
			fmt.Fprintf(options.Progress, "Failed %s: %v\n", Name(cases[i]), err)
			failures = append(failures, fmt.Errorf("%s was not recorded", Name(cases[i])))
			return context.Cause(ctx)
		}
		fmt.Fprintln(options.Progress, "Recorded", Name(cases[i]))
		recorded[Name(cases[i])] = recording
		return recorded.write(folder, release)
	})
	return errors.Join(append(failures, err, harness.Close())...)
}

func recordOne(ctx context.Context, h *suite.Harness, options suite.Options, c scenario.Case) (Recording, error) {
	c.Smallest = nil // the model plays the whole cluster
	resolved := options.Resolve(c)
	rec, err := h.Record(ctx, resolved.Case)
	if err != nil {
		return Recording{}, err
	}
	if rec.InPassing != "" {
		return Recording{}, errors.New("a render overtook a producer")
	}
	programs, _, _ := strings.Cut(options.Components.Summary(), ", as release")
	recording := Recording{Build: programs, Inputs: digest(c)}
	recording.Confirms = c.Role.ShowsBug() && resolved.Unjudged == "" && len(expect.Judge(resolved.Case, rec)) == 0
	recording.Observation, err = expect.Observe(rec)
	return recording, err
}
