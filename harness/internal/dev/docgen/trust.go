package docgen

import (
	"encoding/json"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/mcosim/mcosim/harness/internal/dev/corpus"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/release"
)

// A trustLevel says how much a scenario's `bug` variant shows about the real operator.
type trustLevel struct{ name, meaning string }

var (
	confirmed = trustLevel{"Confirmed on a real build",
		"Upstream's own programs, those at fault among them, were given the variant and met its expectations."}
	emergent = trustLevel{"Emerges from a release's profile",
		"The model shows it from ordinary inputs, with behaviour that some release has."}
	switched = trustLevel{"Needs a switch of its own",
		"The variant sets a value that no release has, or edits what one side sees. The symptom then emerges."}
	illustration = trustLevel{"An illustration",
		"A producer or a template in the scenario plays the faulty part. The symptom then emerges."}

	trustLevels = []trustLevel{confirmed, emergent, switched, illustration}
)

// trust is a level, with the data behind it. It is zero for a scenario without a bug.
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
	if _, aboutABug := s.Variants[scenario.BugVariant]; !aboutABug {
		return trust{}
	}
	bug := s.Case(scenario.BugVariant, "")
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

func (j trustJudge) switches(c scenario.Case) (found []string) {
	patches := slices.Clone(c.Values)
	for _, step := range c.Steps {
		if step.Upgrade != nil {
			patches = append(patches, scenario.Raw(step.Upgrade.Values))
		}
	}
	for _, patch := range patches {
		found = append(found, j.profiles.inNoRelease("", patch)...)
	}
	// The payload is versions and images, not behaviour.
	found = slices.DeleteFunc(found, func(path string) bool { return strings.HasPrefix(path, "payload.") })
	if c.Install.Bootstrap != nil {
		found = append(found, "install.bootstrap")
	}
	if c.Install.Cluster != nil {
		found = append(found, "install.cluster")
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// inNoRelease returns the paths at which a patch sets what no release has there.
func (h history) inNoRelease(path string, patch json.RawMessage) (paths []string) {
	var fields map[string]json.RawMessage
	if len(patch) == 0 || json.Unmarshal(patch, &fields) == nil && fields != nil {
		for name, field := range fields {
			paths = append(paths, h.field(name).inNoRelease(strings.TrimPrefix(path+"."+name, "."), field)...)
		}
		return paths
	}
	if slices.ContainsFunc(h.values, func(value json.RawMessage) bool {
		return isEmpty(value) && isEmpty(patch) || jsonpatch.Equal(value, patch)
	}) {
		return nil
	}
	return []string{path}
}

func isEmpty(value json.RawMessage) bool { return string(value) == "null" || string(value) == "[]" }
