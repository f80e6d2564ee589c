package corpus

import (
	"os"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/run"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/scenarios"
)

// Below these, the recordings no longer say much about the model.
const (
	leastVariants     = 60
	leastPercentAlike = 95
)

func onModel(t *testing.T, c scenario.Case, release string) expect.Observation {
	c.Release = release
	return must.Get(expect.Observe(must.Get(run.Run(t.Context(), must.Get(run.PlanOf(c)), run.InMemory()))))
}

func TestTheModelDoesWhatRealBuildsDid(t *testing.T) {
	// known has the reason for each difference, by release and variant.
	var known map[string]map[string]string
	if err := yaml.UnmarshalStrict(must.Get(os.ReadFile("testdata/recordings/differences.yaml")), &known); err != nil {
		t.Fatal(err)
	}
	cases, variants, total, alike := must.Get(Shipped(scenarios.FS())), map[string]bool{}, 0, 0
	for release, recorded := range must.Get(ReadRecordings("testdata/recordings")) {
		for _, c := range cases {
			recording, current := recorded.Of(c)
			if !current {
				continue
			}
			differences, reason := expect.Differences(onModel(t, c, release), recording.Observation), known[release][Name(c)]
			switch {
			case len(differences) > 0 && reason == "":
				t.Errorf("%s on %s:\n%s", Name(c), release, strings.Join(differences, "\n"))
			case len(differences) == 0 && reason != "":
				t.Errorf("%s on %s is alike now; take it out of differences.yaml", Name(c), release)
			case len(differences) == 0:
				alike++
			}
			total, variants[Name(c)] = total+1, true
			delete(recorded, Name(c))
		}
		for name := range recorded {
			t.Logf("%s on %s does not count, since its inputs have changed; record it again", name, release)
		}
	}
	t.Logf("The model agrees with %d of %d recordings, of %d variants.", alike, total, len(variants))
	if len(variants) < leastVariants || 100*alike < leastPercentAlike*total {
		t.Errorf("want at least %d variants, and %d%% alike", leastVariants, leastPercentAlike)
	}
}

func TestOnlyAChangeOfInputsOutdatesARecording(t *testing.T) {
	const text = "apiVersion: mcosim/v1\nkind: Scenario\nname: a\nrelease: '4.6'\nsteps: [reboot: worker-0]\nvariants: {v: {expect: [healthy]}}\n"
	digestOf := func(old, replacement string) string {
		return digest(must.Get(scenario.Parse("a.yaml", []byte(strings.Replace(text, old, replacement, 1)))).Case("v", ""))
	}
	for change, outdates := range map[[2]string]bool{
		{"steps", "# A comment.\nsteps"}:                    false,
		{"[healthy]", "[settles: true]"}:                    false,
		{"worker-0", "worker-1"}:                            true,
		{"steps", "platform: gcp\nsteps"}:                   true,
		{"steps", "install: {config: {fips: true}}\nsteps"}: true,
	} {
		if got := digestOf(change[0], change[1]) != digestOf("", ""); got != outdates {
			t.Errorf("%q outdates it: %t", change, got)
		}
	}
}
