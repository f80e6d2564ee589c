package scaffold

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcosim/mcosim/harness/internal/judge/diagnose"
	"github.com/mcosim/mcosim/harness/internal/output/artifacts"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/harness/internal/suite"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/scenarios"
)

// wantReplayed wants the scenario that is written from evidence to pass, with the same paths and lines.
func wantReplayed(t *testing.T, request Request, pool string, want []result.Cause) {
	t.Helper()
	request.Name = "replay"
	draft, err := New(t.Context(), request)
	must.Do(t, err)
	s, err := scenario.Parse("replay.yaml", draft.YAML)
	must.Do(t, err)
	got, err := try(t.Context(), bugOf(*s), pool)
	must.Do(t, err)
	same := func(a, b result.Cause) bool {
		return a.Path == b.Path && (a.Diff == b.Diff || a.Change == b.Change && (isWithheld(a) || strings.Contains(a.Diff, "stand-in-")))
	}
	if len(want) == 0 || len(draft.Failures) > 0 || bytes.Contains(draft.YAML, []byte("hunter")) || !slices.EqualFunc(got.causes, want, same) {
		t.Errorf("got %+v, failing with %+v\nwant %+v\n%s", got.causes, draft.Failures, want, draft.YAML)
	}
}

func TestEveryShippedDriftIsReplayed(t *testing.T) {
	known, err := suite.Catalog{FS: scenarios.FS()}.All()
	must.Do(t, err)
	for _, s := range known {
		bug := bugOf(*s)
		i := slices.IndexFunc(bug.Expect, func(e scenario.Expectation) bool { return e.Drift != nil })
		if i < 0 {
			continue
		}
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			original, err := try(t.Context(), bug, cmp.Or(bug.Expect[i].Drift.Pool, mco.Master))
			must.Do(t, err)
			dir := t.TempDir()
			must.Do(t, artifacts.Write(dir, original.record))
			wantReplayed(t, Request{From: []string{dir}, Known: known}, original.pool, original.causes)
		})
	}
}

func TestAnyTwoConfigsAreReplayed(t *testing.T) {
	file := func(path, contents string, mode int) string {
		return fmt.Sprintf(`{"path":%q,"mode":%d,"overwrite":true,"contents":{"source":%q}}`, path, mode, contents)
	}
	spec := func(files, units, rest string) string {
		return `{"config":{"ignition":{"version":"3.2.0"},"storage":{"files":[` + files + `]},"systemd":{"units":[` + units + `]},"passwd":{"users":[]}}` + rest + `}`
	}
	const image = `,"osImageURL":"os"`
	for name, specs := range map[string][2]string{
		"a mode":                    {spec(file("/etc/a", "data:,a", 0o644), "", image), spec(file("/etc/a", "data:,a", 0o755), "", image)},
		"a private file":            {spec(file("/etc/a", "data:,a%0Ahunter1", 0o600), "", image), spec(file("/etc/a", "data:,a%0Ahunter2", 0o600), "", image)},
		"a user's file":             {spec(file("/etc/a", "data:,a%0Ahunter1", 0o644), "", image), spec(file("/etc/a", "data:,a%0Ahunter2", 0o644), "", image)},
		"the order of its lines":    {spec(file("/etc/a", "data:,a%0Ahunter%0A", 0o644), "", image), spec(file("/etc/a", "data:,hunter%0Aa%0A", 0o644), "", image)},
		"an encoding":               {spec(file("/etc/a", "data:,a", 0o644), "", image), spec(file("/etc/a", "data:;base64,YQ==", 0o644), "", image)},
		"a file that the model has": {spec("", "", image), spec(file("/etc/mco/proxy.env", "data:,A=b", 0o644), "", image)},
		"a unit":                    {spec("", `{"name":"a.service","contents":"[Unit]"}`, image), spec("", "", image)},
		"the order of arguments":    {spec("", "", image+`,"kernelArguments":["a","b","c"]`), spec("", "", image+`,"kernelArguments":["a","c","b"]`)},
		"a password in the image":   {spec("", "", image), spec("", "", `,"osImageURL":"docker://me:hunter2@registry.example.com/os"`)},
		"the OS image and FIPS":     {spec("", "", image), spec("", "", `,"osImageURL":"other","fips":true`)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			request := Request{Release: "4.10"}
			var sides [2]diagnose.Side
			for i, spec := range specs {
				text := fmt.Appendf(nil, `{"apiVersion":"machineconfiguration.openshift.io/v1","kind":"MachineConfig","metadata":{"name":"rendered-master-%d"},"spec":%s}`, i, spec)
				request.From = append(request.From, filepath.Join(t.TempDir(), "config.json"))
				must.Do(t, os.WriteFile(request.From[i], text, 0o600))
				must.Do(t, json.Unmarshal(text, &sides[i].Rendered))
			}
			want, err := diagnose.Compare(sides[0], sides[1])
			must.Do(t, err)
			wantReplayed(t, request, mco.Master, want)
		})
	}
}

func TestStandInsDoNotMendAnInstall(t *testing.T) {
	tooLarge := `{"apiVersion":"machineconfiguration.openshift.io/v1","kind":"MachineConfig",
		"metadata":{"name":"50-site","labels":{"machineconfiguration.openshift.io/role":"master"}},"spec":{"config":{"ignition":{"version":"3.2.0"},
		"storage":{"files":[{"path":"/etc/a","contents":{"source":"data:,` + strings.Repeat("a", 1<<20) + `"}}]}}}}`
	dir := t.TempDir()
	must.Do(t, os.WriteFile(filepath.Join(dir, "a.json"), []byte(tooLarge), 0o600))
	must.Do(t, os.WriteFile(filepath.Join(dir, "b.json"), []byte(strings.NewReplacer("50-", "51-", "/etc/a", "/etc/b").Replace(tooLarge)), 0o600))
	draft, err := New(t.Context(), Request{Name: "large", From: []string{dir}})
	must.Do(t, err)
	if len(draft.Failures) == 0 || !bytes.Contains(draft.YAML, []byte("only with the real contents")) {
		t.Errorf("got a scenario that passes:\n%.2000s", draft.YAML)
	}
}
