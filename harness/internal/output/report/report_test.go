package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/manifest"
)

// hostile would act in HTML, XML, Markdown or a terminal, were it not kept as text.
const hostile = "</script><img id=injected src=x onerror=\"document.title='hit'\">]]>&amp;'|[a](b)```"

func sample() result.Report {
	return result.Report{
		Results: []result.Result{{
			ID: result.ID{Scenario: "gate", Variant: "bug", Platform: "aws"}, Release: "4.6", Subject: "model", Passed: true, Seconds: 0.31, Outcome: result.Reproduces,
			Mismatch: &result.Mismatch{Pool: "master", Bootstrap: "rendered-master-b", Cluster: "rendered-master-c"},
			Causes: []result.Cause{{
				Path: "/etc/kubernetes/kubelet.conf", Change: result.Content, Diff: "+featureGates.TopologyManager: true",
				MachineConfig: "98-master-generated-kubelet", Input: &result.Input{Kind: "FeatureGate", Name: "cluster", Field: "spec.featureSet"},
			}},
		}, {
			ID: result.ID{Scenario: "gate", Variant: "fixed", Platform: "aws"}, Release: "4.9", Subject: "mco", Seconds: 1e-7, Outcome: result.SomethingElse, Reboots: 1,
			Failures: []result.Failure{{
				Where: "gate.yaml:12", Wanted: "healthy", Got: "master-0 is Degraded\nmaster-1 is Degraded",
				Errors: []string{"master-0: no space"}, Calls: []string{"master-0: rpm-ostree kargs", "master-0: rpm-ostree cleanup -p"},
			}}, Artifacts: "out/gate",
		}},
		Skipped: []result.Skipped{{ID: result.ID{Scenario: "gate", Variant: "bug", Platform: "none"}, Reason: "needs kind"}},
	}
}

func hostileResult(text string) result.Result {
	return result.Result{
		ID: result.ID{Scenario: text, Variant: text, Platform: text}, Release: text, Backend: text, Nodes: text, Subject: result.Subject(text), Outcome: result.Outcome(text), Artifacts: text,
		Conditions: []result.Condition{{Type: text, Status: text, Reason: text, Message: text}},
		Mismatch:   &result.Mismatch{Pool: text, Bootstrap: text, Cluster: text},
		Causes:     []result.Cause{{Path: text, Change: result.Content, Diff: "+" + text, MachineConfig: text, Input: &result.Input{Kind: text, Name: text, Field: text, File: text}}},
		Failures:   []result.Failure{{Where: text, Wanted: text, Got: text, GotInFull: text, Errors: []string{text}, Calls: []string{text}}},
		Build:      text, Source: "a: b\n" + text,
		Timeline: []result.Event{{Seconds: 1, RealSeconds: 2.5, Actor: text, Type: record.EntryType(text), Message: text}},
	}
}

func written(t *testing.T, write func(io.Writer, result.Report) error, report result.Report) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out, report); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func allText(color bool) func(io.Writer, result.Report) error {
	return func(w io.Writer, report result.Report) error {
		for _, r := range report.Results {
			_ = Text(w, r, color)
		}
		for _, skipped := range report.Skipped {
			_ = Skipped(w, skipped, color)
		}
		return Summary(w, report)
	}
}

func TestText(t *testing.T) {
	want := `PASS  gate/bug/aws  reproduces  (4.6, 0.3s)
      - bootstrap  rendered-master-b
      + cluster    rendered-master-c
      /etc/kubernetes/kubelet.conf  content differs
        + featureGates.TopologyManager: true
        MachineConfig  98-master-generated-kubelet
        input          FeatureGate/cluster spec.featureSet
FAIL  gate/fixed/aws  real build: something else, 1 reboot  (4.9, 0.0s)
      gate.yaml:12
        wanted  healthy
        got     master-0 is Degraded
                master-1 is Degraded
        errors  master-0: no space
        calls   master-0: rpm-ostree kargs
                master-0: rpm-ostree cleanup -p
      record kept in out/gate
SKIP  gate/bug/none  needs kind

1 passed, 1 failed, 1 skipped
  failed: gate/fixed/aws
`
	if diff := cmp.Diff(want, written(t, allText(false), sample())); diff != "" {
		t.Error(diff)
	}
	if !strings.Contains(written(t, allText(true), sample()), "\x1b[31mFAIL") {
		t.Error("a failure is not red")
	}
	if got := written(t, allText(false), result.Report{Results: []result.Result{hostileResult("\x1b[2J\r")}}); strings.ContainsAny(got, "\x1b\r") {
		t.Errorf("control characters reach the terminal: %q", got)
	}
}

func TestAHeadlineAgreesWithItsVerdict(t *testing.T) {
	for _, test := range []struct {
		variant          string
		passed, showsBug bool
		outcome          result.Outcome
		want             string
	}{
		{"bug", true, true, result.Reproduces, "reproduces"},
		{"bug", true, true, result.Healthy, "reproduces"},
		{"bug", false, false, result.Healthy, "does not reproduce"},
		{"bug", false, true, result.Reproduces, "not as expected"},
		{"fixed", false, true, result.Reproduces, "reproduces"},
		{"fixed", true, false, result.SomethingElse, "as expected"},
		{"fixed", false, false, result.Healthy, "not as expected"},
		{"hand-edits", true, false, result.Reproduces, "as expected"},
		{"hand-edits", false, false, result.Reproduces, "not as expected"},
	} {
		r := result.Result{ID: result.ID{Variant: test.variant}, Passed: test.passed, ShowsBug: test.showsBug, Outcome: test.outcome}
		if got := describeOutcome(r); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestJUnit(t *testing.T) {
	report := sample()
	report.Results = append(report.Results, hostileResult(hostile), hostileResult("\x00\x1b"))
	text := written(t, JUnit, report)
	var got junitSuites
	if err := xml.Unmarshal([]byte(text), &got); err != nil {
		t.Fatal(err)
	}
	if got.Tests != 5 || got.Failures != 3 || got.Skipped != 1 || len(got.Suites) != 3 || strings.Contains(text, "e-07") {
		t.Fatalf("got %s", text)
	}
	if failure := got.Suites[0].Cases[1].Failure; failure.Message != "gate.yaml:12: wanted healthy" || !strings.Contains(failure.Text, "master-1 is Degraded") {
		t.Errorf("got failure %+v", failure)
	}
	if suite := got.Suites[1]; suite.Name != hostile || !strings.Contains(suite.Cases[0].Failure.Text, hostile) {
		t.Errorf("text did not survive: %+v", suite)
	}
}

func TestMarkdown(t *testing.T) {
	got := written(t, Markdown, sample())
	for _, want := range []string{"## mcosim: 1 passed, 1 failed, 1 skipped\n", "| gate | bug | ◆ | – |\n| gate | fixed | ✗ | |\n", "  wanted  healthy\n"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}

	parts := strings.Split(written(t, Markdown, result.Report{Results: []result.Result{hostileResult(hostile + "\n```")}}), "\n````")
	if len(parts) != 3 || !strings.Contains(parts[1], hostile) || strings.ContainsAny(parts[0]+parts[2], "<>[]`") {
		t.Errorf("markup got outside the fence: %q", parts)
	}

	var many result.Report
	for range 300 {
		many.Results = append(many.Results, sample().Results[1])
	}
	many.Results[0].Failures[0].Got = strings.Repeat("x", 1<<20)
	if got := written(t, Markdown, many); len(got) > 1<<20 || !strings.Contains(got, "1 more failure did not fit") {
		t.Errorf("got %d bytes", len(got))
	}
}

func TestShardsMerge(t *testing.T) {
	save := func(name, text string) manifest.File { return manifest.File{Name: name, Data: []byte(text)} }
	whole := sample()
	var files []manifest.File
	for i, results := range [][]result.Result{whole.Results[1:], nil, whole.Results[:1]} {
		text := written(t, JSON, result.Report{Results: results, Skipped: whole.Skipped})
		if strings.Contains(text, "null") {
			t.Errorf("a list is null: %s", text)
		}
		files = append(files, save(fmt.Sprint("shard-", i), "\ufeff"+text))
	}
	merged, err := Merge(files...)
	if diff := cmp.Diff(whole, merged, cmpopts.EquateEmpty()); err != nil || diff != "" {
		t.Errorf("error %v, report (-want +got):\n%s", err, diff)
	}
	for _, bad := range []manifest.File{files[0], save("explain", `{"verdict":"match"}`), save("cut", `{"results":[`)} {
		if _, err := Merge(files[0], bad); exit.CodeOf(err) != exit.BadInput || !strings.Contains(err.Error(), bad.Name) {
			t.Errorf("%s: got %v, want bad input", bad.Name, err)
		}
	}
}
