package explain_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcosim/mcosim/harness/internal/command/explain"
	"github.com/mcosim/mcosim/harness/internal/judge/expect"
	"github.com/mcosim/mcosim/harness/internal/output/artifacts"
	"github.com/mcosim/mcosim/harness/internal/output/report"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/run"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/harness/internal/suite"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/scenarios"
)

// runAndExplain runs one variant, and explains it from its artifacts alone.
func runAndExplain(t *testing.T, scenario, variant string) (result.Result, *explain.Explanation) {
	t.Helper()
	loaded := must.Get(suite.Catalog{FS: scenarios.FS()}.Load(scenario))
	cases := must.Get(suite.Selection{Variant: variant}.Cases(loaded))
	harness := must.Get(suite.Open(t.Context(), suite.Options{Backend: suite.Memory, Artifacts: t.TempDir(), Timelines: true}))
	defer harness.Close()
	r := must.Get(harness.Run(t.Context(), cases[0]))
	return r, must.Get(explain.Paths([]string{r.Artifacts}, nil))
}

func origins(causes []result.Cause) []string {
	var lines []string
	for _, cause := range causes {
		if cause.Input != nil {
			lines = append(lines, fmt.Sprintf("%s %s/%s %s", cause.Path, cause.Input.Kind, cause.Input.Name, cause.Input.Field))
		}
	}
	return lines
}

func TestArtifactsAloneExplainTheFoundingMismatches(t *testing.T) {
	for scenario, want := range map[string][]string{
		"featuregate-day0":   {"/etc/kubernetes/kubelet.conf FeatureGate/cluster spec.featureSet"},
		"installer-ca-skew":  {"/etc/kubernetes/ca.crt ConfigMap/initial-client-ca data.ca-bundle.crt"},
		"proxy-noproxy-skew": {"/etc/systemd/system/crio.service.d/10-default-env.conf Proxy/cluster status.noProxy"},
		"techpreview-node-config": {
			"/etc/kubernetes/kubelet.conf Node/cluster ",
			"kernelArguments Node/cluster ",
		},
	} {
		t.Run(scenario, func(t *testing.T) {
			r, e := runAndExplain(t, scenario, "bug")
			if e.Verdict != result.Drift || e.Findings[0].Kind != explain.InstallDrift || e.Release != r.Release || e.Platform != r.Platform {
				t.Fatalf("got %+v", e)
			}
			if diff := cmp.Diff(r.Causes, e.Findings[0].Causes); diff != "" {
				t.Errorf("causes (-run +explain):\n%s", diff)
			}
			for _, origin := range want {
				if !slices.Contains(origins(e.Causes), origin) {
					t.Errorf("%q is not among %q", origin, origins(e.Causes))
				}
			}

			// A real must-gather has nothing from the bootstrap host.
			if err := os.RemoveAll(filepath.Join(r.Artifacts, "rendered-assets")); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(origins(e.Causes), origins(must.Get(explain.Paths([]string{r.Artifacts}, nil)).Causes)); diff != "" {
				t.Errorf("without the bootstrap inputs:\n%s", diff)
			}

			if _, fixed := runAndExplain(t, scenario, "fixed"); fixed.Verdict != result.Match {
				t.Errorf("the fixed variant: got %+v", fixed)
			}
		})
	}
}

func TestArtifactsAloneExplainAKargsFailure(t *testing.T) {
	_, e := runAndExplain(t, "kargs-scaleup", "bug")
	if e.Verdict != result.Drift || e.Findings[0].Kind != explain.KargsFailure || !strings.Contains(e.Causes[0].Diff, "-demo") {
		t.Errorf("got %+v", e)
	}
}

func TestABugsArtifactsMatchOnlyIfItEndsHealthy(t *testing.T) {
	catalog := suite.Catalog{FS: scenarios.FS()}
	cases := must.Get(suite.Selection{Variant: "bug"}.Cases(must.Get(catalog.All())))
	for _, c := range cases {
		t.Run(c.Scenario, func(t *testing.T) {
			t.Parallel()
			played := must.Get(run.Run(t.Context(), must.Get(run.PlanOf(c)), run.InMemory()))
			dir := t.TempDir()
			if err := artifacts.Write(dir, played); err != nil {
				t.Fatal(err)
			}
			c.Expect = []scenario.Expectation{{Healthy: true}}
			e, failures := must.Get(explain.Paths([]string{dir}, nil)), expect.Judge(c, played)
			if e.Verdict == result.Match && len(failures) > 0 {
				t.Errorf("a match, although %+v", failures)
			}
		})
	}
}

func TestSameAsFitsTheRelease(t *testing.T) {
	loaded := must.Get(suite.Catalog{FS: scenarios.FS()}.Load("featuregate-day0", "techpreview-node-config"))
	for i, want := range []map[string]bool{{"4.6": true, "4.7": true, "4.9": false, "4.20": false}, {"4.11": false, "4.12": true, "4.13": false}} {
		signature := explain.Signatures(t.Context(), loaded[i:i+1])[0]
		for release, fits := range want {
			if signature.In(release) != fits {
				t.Errorf("%s in %s: got %t", signature.Scenario, release, !fits)
			}
		}
	}
}

func TestAPlantedSecretIsInNoOutput(t *testing.T) {
	for variant, wantPaths := range map[string][]string{
		"drift":  {"/etc/agent/token", "/etc/kubernetes/cloud.conf", "/etc/mco/proxy.env", "/etc/packed.env", "/etc/pki/agent.pem", "/var/lib/kubelet/config.json", "agent.service", "passwd.users[core]", "kernelArguments"},
		"day-2":  nil,
		"broken": nil,
	} {
		t.Run(variant, func(t *testing.T) {
			r, e := runAndExplain(t, "testdata/secrets.yaml", variant)
			if r.Passed {
				t.Error("the variant must fail, so that wanted and got are shown")
			}
			for _, path := range wantPaths {
				if !slices.ContainsFunc(r.Causes, func(c result.Cause) bool { return c.Path == path }) {
					t.Errorf("the difference in %s is not reported", path)
				}
			}
			for name, text := range outputs(r, e) {
				if must.Leaks(text) {
					lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return !must.Leaks(line) })
					t.Errorf("%s shows the secret: %.300q", name, lines)
				}
			}
		})
	}
}

func outputs(r result.Result, e *explain.Explanation) map[string]string {
	all := result.Report{Results: []result.Result{r}}
	var text, data, junit, page, summary, explained strings.Builder
	err := errors.Join(report.Text(&text, r, true), report.JSON(&data, all), report.JUnit(&junit, all), report.HTML(&page, all),
		report.Markdown(&summary, all), e.Text(&explained, true), result.WriteJSON(&explained, e))
	texts := map[string]string{
		"text": text.String(), "JSON": data.String(), "JUnit": junit.String(), "HTML": page.String(), "summary": summary.String(), "explain": explained.String(),
	}
	artifacts := os.DirFS(r.Artifacts)
	err = errors.Join(err, fs.WalkDir(artifacts, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			texts[name] = string(must.Get(fs.ReadFile(artifacts, name)))
		}
		return err
	}))
	return must.Get(texts, err)
}
