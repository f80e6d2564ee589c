package docgen

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/mcosim/mcosim/harness/internal/dev/corpus"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/release"
)

// A trustLevel says how much a scenario shows about the real operator.
type trustLevel struct{ name, meaning string }

var (
	proved = trustLevel{"Fails without its fix",
		"The scenario passed on upstream's own programs, and failed once the fix was undone in their source."}
	confirmed = trustLevel{"Confirmed on a real build",
		"Upstream's own programs, those at fault among them, were given the variant and met its expectations."}
	realOnly = trustLevel{"Played on real builds alone",
		"The model has no part in it. It has no recording, and no proof that it fails without a fix."}
	emergent = trustLevel{"Emerges from a release's profile",
		"The model shows it from ordinary inputs, with behaviour that some release has."}
	switched = trustLevel{"Needs a switch of its own",
		"The variant sets a value that no release has, or edits what one side sees. The symptom then emerges."}
	illustration = trustLevel{"An illustration",
		"A producer or a template in the scenario plays the faulty part. The symptom then emerges."}

	trustLevels = []trustLevel{proved, confirmed, realOnly, emergent, switched, illustration}
)

// trust is a level, with the data behind it. It is zero for a scenario of the model without a bug.
type trust struct {
	trustLevel
	grounds []string
}

// trustJudge has the data that a level follows from.
type trustJudge struct {
	recorded map[string]corpus.Recordings
	profiles history
}

func newTrustJudge() (j trustJudge, err error) {
	if j.recorded, err = corpus.ReadRecordings(corpus.RecordingsFolder); err != nil {
		return j, err
	}
	j.profiles, err = historyOf(release.Names(), release.Load)
	return j, err
}

func (j trustJudge) of(s *scenario.Scenario) trust {
	if s.ProvedOn != "" {
		return trust{proved, []string{s.ProvedOn}}
	}
	if s.Requires == scenario.RequiresMCO {
		return trust{trustLevel: realOnly}
	}
	bug, aboutABug := s.Bug()
	if !aboutABug {
		return trust{}
	}
	builds := slices.DeleteFunc(release.Names(), func(name string) bool {
		recording, current := j.recorded[name].Of(bug)
		return !current || !recording.Confirms
	})
	if len(builds) > 0 {
		return trust{confirmed, builds}
	}
	if len(bug.Extras.Producers)+len(bug.Extras.Templates) > 0 {
		return trust{trustLevel: illustration}
	}
	if switches := j.switches(bug); len(switches) > 0 {
		return trust{switched, switches}
	}
	return trust{trustLevel: emergent}
}

// switches returns those of a case that no release has.
func (j trustJudge) switches(c scenario.Case) []string {
	switches := c.Switches()
	maps.DeleteFunc(switches, func(path, set string) bool {
		h := j.profiles
		for name := range strings.SplitSeq(path, ".") {
			h = h.field(name)
		}
		// The payload is versions and images, not behaviour.
		return strings.HasPrefix(path, "payload.") || slices.ContainsFunc(h.values, func(value json.RawMessage) bool {
			return isEmpty(value) && isEmpty([]byte(set)) || jsonpatch.Equal(value, []byte(set))
		})
	})
	return slices.Sorted(maps.Keys(switches))
}

func isEmpty(value json.RawMessage) bool { return string(value) == "null" || string(value) == "[]" }
