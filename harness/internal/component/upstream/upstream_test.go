package upstream_test

import (
	"log"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/component/upstream"
	"github.com/mcosim/mcosim/harness/internal/dev/testhost"
	"github.com/mcosim/mcosim/harness/internal/infra/nodes"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/harness/internal/suite"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/scenarios"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	must.Do(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must.Do(t, os.WriteFile(path, []byte(text), 0o755))
}

func openHarness(t *testing.T, components component.Set) *suite.Harness {
	t.Helper()
	harness, err := suite.Open(t.Context(), suite.Options{Nodes: nodes.Process, Components: components, Failures: t.TempDir()})
	must.Do(t, err)
	t.Cleanup(func() { must.Do(t, harness.Close()) })
	return harness
}

// play runs one variant of a shipped scenario.
func play(t *testing.T, options upstream.Options, name, variant string) (result.Result, error) {
	t.Helper()
	components, err := upstream.Open(t.Context(), options)
	must.Do(t, err)
	loaded, err := suite.Catalog{FS: scenarios.FS()}.Load(name)
	must.Do(t, err)
	return openHarness(t, components).Run(t.Context(), loaded[0].Case(variant, ""))
}

func wantError(t *testing.T, err error, code exit.Code, texts ...string) {
	t.Helper()
	if got := exit.CodeOf(err); got != code {
		t.Fatalf("exit code %d, want %d: %v", got, code, err)
	}
	for _, text := range texts {
		if !strings.Contains(err.Error(), text) {
			t.Errorf("the error lacks %q:\n%v", text, err)
		}
	}
}

func TestStandInRollsTheNodes(t *testing.T) {
	// The stand-in fails if any of the test's environment reaches it.
	options := standIn{Release: "4.20", before: `[ -z "$GOPATH$KUBEBUILDER_ASSETS$USER" ] && [ "$HOME" = "$TMPDIR" ] || exit 9`}.install(t)
	t.Parallel()
	r, err := play(t, options, "parity", "fixed")
	must.Do(t, err)
	if !r.Passed || r.Subject != "mco" || r.Release != "4.20" || r.Reboots != 3 {
		t.Errorf("want a pass of subject mco on 4.20 with 3 reboots, got %+v", r)
	}
}

func TestStandInWithTheBugFailsTheGate(t *testing.T) {
	testhost.RequireSandbox(t)
	options := standIn{Release: "4.6", FixedTemplates: true}.install(t)
	t.Parallel()
	r, err := play(t, options, "featuregate-day0", "fixed")
	must.Do(t, err)
	if r.Passed || r.Outcome != result.Reproduces || r.Release != "4.6" {
		t.Errorf("want a failure that reproduces on 4.6, got %+v", r)
	}
	if len(r.Causes) != 1 || r.Causes[0].Input == nil || r.Causes[0].Input.Kind != "FeatureGate" {
		t.Errorf("want the FeatureGate as the one cause, got %+v", r.Causes)
	}
	if _, err := os.Stat("/etc/mcc/templates/master/" + standInTemplate); err == nil {
		t.Error("the templates were left in the host's /etc")
	}
}

func TestARealRunShowsItsStagesAndItsErrors(t *testing.T) {
	components := must.Get(upstream.Open(t.Context(), standIn{Release: "4.20"}.install(t)))
	t.Parallel()
	var stages strings.Builder
	harness := must.Get(suite.Open(t.Context(), suite.Options{Nodes: nodes.Process, Components: components, NoRecords: true, Stages: log.New(&stages, "", 0)}))
	defer harness.Close()
	s := must.Get(scenario.Parse("a.yaml", []byte(`{apiVersion: mcosim/v1, kind: Scenario, name: a, release: "4.20", smallest: {masters: 1, workers: 0},
		steps: [expect: [nodes: {reboots: 1}],
		reboot: master-0], variants: {b: {expect: [healthy]}}}`)))
	r := must.Get(harness.Run(t.Context(), s.Case("b", "aws")))
	want := regexp.MustCompile(`^ +\d+s a/b/aws  bootstrap\n.* install\n.* expect at a.yaml:2\n.* reboot at a.yaml:3\n$`)
	if !want.MatchString(stages.String()) {
		t.Errorf("got the stages:\n%s", &stages)
	}
	if len(r.Failures) != 1 || !slices.Contains(r.Failures[0].Errors, "controller: "+standInError) || !strings.Contains(r.Build, standInCommit[:9]) {
		t.Errorf("got %+v", r)
	}
}

func TestStandInOfAnotherBuildAtBootstrap(t *testing.T) {
	options, older := standIn{Release: "4.9"}.install(t), standIn{Release: "4.8"}.install(t)
	options.BootstrapBinary, options.BootstrapTemplates = older.Path, older.Templates
	t.Parallel()
	r, err := play(t, options, "featuregate-day0", "bug")
	must.Do(t, err)
	// The operator's words in 4.9 are not those of the scenario, which is of 4.6.
	if !r.Passed || r.Outcome != result.Reproduces || r.Release != "4.9" {
		t.Errorf("want the bug of the 4.8 bootstrap in a 4.9 cluster, got %+v", r)
	}
}

func TestAnotherOperatorRunsBesideTheStandIn(t *testing.T) {
	options := standIn{Release: "4.14"}.install(t)
	t.Parallel()
	// Healthy only if the tuning operator's config is on both sides; the scenario's other producer is held and resumed.
	r, err := play(t, options, "perfprofile-cgroup-race", "bug")
	must.Do(t, err)
	if !r.Passed || r.Reboots != 6 || r.Unjudged == "" {
		t.Errorf("want the race to reproduce, and not as the build's doing; got %+v", r)
	}
}

func TestBrokenStandInGivesNoVerdict(t *testing.T) {
	const crash = `{ echo 'panic: assignment to entry in nil map'; for i in 1 2 3 4 5 6; do printf 'a\nb\nc\nd\n'; done; exit 2; } >&2`
	for name, test := range map[string]struct {
		standIn
		want []string
	}{
		"crash in bootstrap": {standIn{before: `[ "$1 $2" = "bootstrap --manifest-dir" ] && ` + crash}, []string{"died in bootstrap (exit status 2)", "panic: assignment"}},
		"no output":          {standIn{before: `[ "$1 $2" = "bootstrap --manifest-dir" ] && exit 0`}, []string{"succeeded, but its output cannot be read"}},
		"crash in start":     {standIn{before: `[ "$1 $2" = "start --resourcelock-namespace" ] && ` + crash}, []string{"died (exit status 2)", "panic: assignment"}},
		"quiet exit":         {standIn{before: `[ "$1 $2" = "start --resourcelock-namespace" ] && exit 0`}, []string{"died (exit status 0)"}},
		"a stall":            {standIn{Idle: true}, []string{"has stalled", "are not rendered"}},
	} {
		test.Release = "4.12"
		options := test.install(t)
		if test.Idle {
			options.Patience = 2 * time.Second
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := play(t, options, "featuregate-day0", "fixed")
			wantError(t, err, exit.Environment, test.want...)
		})
	}
}

func TestOpenRefuses(t *testing.T) {
	good := standIn{Release: "4.12"}.install(t)
	script := func(code string) string { return standIn{before: code}.install(t).Path }
	notExecutable := filepath.Join(t.TempDir(), "controller")
	must.Do(t, os.WriteFile(notExecutable, nil, 0o644))
	for want, options := range map[string]upstream.Options{
		"go together":                          {Path: good.Path},
		"needs --mco":                          {BootstrapBinary: good.Path, BootstrapTemplates: good.Templates},
		"no machine-config-controller at":      {Path: good.Path + "x", Templates: good.Templates},
		"is a folder":                          {Path: good.Templates, Templates: good.Templates},
		"is not executable":                    {Path: notExecutable, Templates: good.Templates},
		`it printed "MachineConfigDaemon v1"`:  {Path: script("echo MachineConfigDaemon v1; exit"), Templates: good.Templates},
		"not a working machine-config-contr":   {Path: script("exit 1"), Templates: good.Templates},
		"no templates at":                      {Path: good.Path, Templates: good.Templates + "x"},
		"has no templates for the role master": {Path: good.Path, Templates: t.TempDir()},
		"unknown component":                    {Path: filepath.Dir(good.Path), Real: []string{"demon"}},
		"there is no machine-config-daemon":    {Path: filepath.Dir(good.Path), Real: []string{"daemon"}},
		"need --mco":                           {Real: []string{"daemon"}},
		"unknown release":                      {Path: good.Path, Templates: good.Templates, Release: "3.11"},
		"pass --release":                       standIn{Release: "0.0"}.install(t),
	} {
		_, err := upstream.Open(t.Context(), options)
		wantError(t, err, exit.BadInput, want)
	}
}

func TestRelease(t *testing.T) {
	for _, test := range []struct{ version, landmark, given, want string }{
		{version: "v4.12.0-202301.p0-0123abcd", want: "4.12"},
		{version: "v4.12.0-0123abcd", given: "4.13", want: "4.13"},
		{version: "machine-config-daemon-4.6.0-202006240615.p0-2345-g0123abcd-dirty-0123abcd", landmark: "common/_base/files/sysctl-gc-thresh.yaml", want: "4.15"},
		{version: "v0.0.0-was-not-built-properly-was-not-built-properly", landmark: "arbiter/OWNERS", want: "4.19"},
		{version: "v4.99.0-0123abcd", landmark: "common/aws/units/aws-update-dns.service.yaml", want: "4.20"},
	} {
		options := standIn{before: "echo MachineConfigController " + test.version + "; exit"}.install(t)
		options.Release = test.given
		if test.landmark != "" {
			write(t, filepath.Join(options.Templates, test.landmark), "")
		}
		components, err := upstream.Open(t.Context(), options)
		must.Do(t, err)
		if got := components.Describe().Release; got != test.want {
			t.Errorf("%s is taken for %s, want %s", test.version, got, test.want)
		}
	}
}

func TestFolderLayouts(t *testing.T) {
	for binaries, templates := range map[string]string{
		".": "templates", filepath.Join("_output", runtime.GOOS, runtime.GOARCH): "templates", "usr/bin": "etc/mcc/templates",
	} {
		flat, dir := standIn{Release: "4.12"}.install(t), t.TempDir()
		for from, to := range map[string]string{flat.Path: filepath.Join(binaries, "machine-config-controller"), flat.Templates: templates} {
			must.Do(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, to)), 0o700))
			must.Do(t, os.Rename(from, filepath.Join(dir, to)))
		}
		components, err := upstream.Open(t.Context(), upstream.Options{Path: dir})
		must.Do(t, err)
		if got := components.Implementations(); got.Controller != result.Real || got.Daemon != result.Model || components.Describe().Release != "4.12" {
			t.Errorf("binaries in %s: got %+v, of release %s", binaries, got, components.Describe().Release)
		}
	}
}
