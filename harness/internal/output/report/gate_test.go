package report

import (
	"encoding/xml"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcosim/mcosim/harness/internal/result"
)

// sampleGate has one scenario of each verdict, and an unstable one.
func sampleGate() result.Report {
	played := func(scenario, variant string, outcome result.Outcome, passed bool) result.Result {
		id := result.ID{Scenario: scenario, Variant: variant, Platform: "aws"}
		return result.Result{ID: id, Release: "4.20", Subject: result.SomeReal, Outcome: outcome, Passed: passed}
	}
	back, flaky := played("back", "fixed", result.Reproduces, false), played("flaky", "fixed", result.Healthy, true)
	back.Failures = []result.Failure{{Where: "back.yaml:9", Wanted: "healthy", Got: "master-0 is Degraded"}}
	flaky.Unstable = []result.Failure{{Where: "flaky.yaml:7", Wanted: "healthy", Got: "a slow drain"}}
	return result.Report{
		Results: []result.Result{back, flaky, played("known", "bug", result.Reproduces, true), played("sound", "fixed", result.Healthy, true)},
		Skipped: []result.Skipped{{ID: result.ID{Scenario: "outside", Variant: "fixed", Platform: "aws"}, Reason: "the fault lies elsewhere"}},
		Bugs: []result.Bug{
			{Scenario: "back", Verdict: result.Regressed, Reason: "the bug is back", Replay: "mcosim run back"},
			{Scenario: "flaky", Verdict: result.Unstable, Reason: "a second run passed"},
			{Scenario: "known", Verdict: result.Open, Reason: "upstream has no fix yet"},
			{Scenario: "outside", Verdict: result.Unjudged, Reason: "the fault lies elsewhere"},
			{Scenario: "sound", Verdict: result.Guarded, Reason: "the build behaved"},
		},
	}
}

func TestReportsOfAGateShowItsVerdicts(t *testing.T) {
	const headline = "1 regressed, 1 unstable, 1 open, 1 guarded, 1 unjudged"
	for name, test := range map[string]struct {
		write func(io.Writer, result.Report) error
		want  []string
	}{
		"text": {func(w io.Writer, r result.Report) error { return Gate(w, r, false) }, []string{headline, "REGRESSED  back"}},
		"Markdown": {Markdown, []string{
			"## mcosim: " + headline, "| aws | Verdict |\n|---|---|:-:|---|\n", "### ✗ back/fixed/aws", "### ✓ flaky/fixed/aws",
			"| known | bug | ◆ | **open**: upstream has no fix yet |\n", "| sound | fixed | ✓ | **guarded**: ",
		}},
		"HTML": {HTML, []string{
			"<title>mcosim: " + headline, `"pill regressed">regressed<`, `"pill open">open<`, `"pill guarded">guarded<`, `"pill unjudged">unjudged<`,
		}},
		"JUnit": {JUnit, nil},
	} {
		got := written(t, test.write, sampleGate())
		for _, want := range append(test.want, "the bug is back", "mcosim run back", "upstream has no fix yet", "the fault lies elsewhere", "a slow drain") {
			if !strings.Contains(got, want) {
				t.Errorf("%s lacks %q:\n%s", name, want, got)
			}
		}
	}
}

func TestInJUnitARegressedOrUnstableCaseFails(t *testing.T) {
	var parsed junitSuites
	if err := xml.Unmarshal([]byte(written(t, JUnit, sampleGate())), &parsed); err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, suite := range parsed.Suites {
		switch test := suite.Cases[0]; {
		case test.Failure != nil:
			got[suite.Name] = "fails, " + test.Failure.Message
		case test.Skipped != nil:
			got[suite.Name] = "is skipped, " + test.Skipped.Message
		default:
			got[suite.Name] = "passes, " + strings.Split(test.Output, "\n")[1]
		}
	}
	want := map[string]string{
		"back":    "fails, regressed: back.yaml:9: wanted healthy",
		"flaky":   "fails, unstable: flaky.yaml:7: wanted healthy",
		"known":   "passes, open: upstream has no fix yet",
		"outside": "is skipped, unjudged: the fault lies elsewhere",
		"sound":   "passes, guarded: the build behaved",
	}
	if diff := cmp.Diff(want, got); diff != "" || parsed.Failures != 2 {
		t.Errorf("%d failures (-want +got):\n%s", parsed.Failures, diff)
	}
}
