package corpus

import (
	"io/fs"
	"regexp"
	"slices"
	"testing"

	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/run"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/scenarios"
)

// names finds, for each kind of name in an input, the place at which a slip goes in.
var names = map[string]*regexp.Regexp{
	"role":           regexp.MustCompile(`machineconfiguration.openshift.io/role: \w+()`),
	"selector":       regexp.MustCompile(`matchLabels: \{pools.operator.machineconfiguration.openshift.io/\w+()`),
	"feature set":    regexp.MustCompile(`featureSet: \w+()`),
	"Ignition key":   regexp.MustCompile(`\b(?:storage|systemd|passwd)():`),
	"template field": regexp.MustCompile(`\{\{[^}]*[ {(]\.\w+()`),
	"get":            regexp.MustCompile(`get "[^"]+()"`),
	"singleton":      regexp.MustCompile(`config.openshift.io/v1\W+kind: \w+\W+metadata: \{name: cluster()\}`),
}

// A slip in an input never passes for a fix: it is refused, or it fails the case.
func TestEverySpoiltInputFailsItsFix(t *testing.T) {
	spoilt := map[string]int{}
	for _, c := range shipped(t) {
		// Where the fix is that a producer writes nothing, no slip in what it would write can show.
		wantsSilence := func(e scenario.Expectation) bool {
			return e.Never != nil && e.Never.Object != nil && e.Never.Object.Field == ""
		}
		if c.Role != scenario.Fix || slices.ContainsFunc(c.Expect, wantsSilence) {
			continue
		}
		text, err := fs.ReadFile(scenarios.FS(), c.Scenario+".yaml")
		must.Do(t, err)
		for kind, name := range names {
			for _, at := range name.FindAllSubmatchIndex(text, 2) {
				s, err := scenario.Parse(c.Source.File, slices.Concat(text[:at[2]], []byte("x"), text[at[2]:]))
				if err != nil {
					continue
				}
				slipped := s.Case(c.Variant, c.Platform)
				if inputsOf(slipped) == inputsOf(c) {
					continue // the slip is in another variant, or in a comment
				}
				if spoilt[kind]++; passes(t, slipped) {
					t.Errorf("%s passes with a slip in the %s %q", c.ID, kind, text[at[0]:at[1]])
				}
			}
		}
	}
	if t.Logf("spoilt %v", spoilt); len(spoilt) < len(names) {
		t.Error("a kind of name was never spoilt")
	}
}

func inputsOf(c scenario.Case) string {
	return scenario.WithoutPositions([]any{c.Install, c.Steps, c.Extras})
}

func passes(t *testing.T, c scenario.Case) bool {
	t.Helper()
	plan, err := run.PlanOf(c)
	if err != nil {
		return false
	}
	rec, err := run.Run(t.Context(), plan, run.InMemory())
	return err == nil && len(expect.Failures(c, rec)) == 0
}
