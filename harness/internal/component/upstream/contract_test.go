package upstream_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/mcosim/mcosim/harness"
	"github.com/mcosim/mcosim/harness/cli"
	"github.com/mcosim/mcosim/harness/internal/command/check"
	"github.com/mcosim/mcosim/harness/internal/command/gate"
	"github.com/mcosim/mcosim/harness/internal/component/upstream"
	"github.com/mcosim/mcosim/harness/internal/infra/nodes"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/suite"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/scenarios"
)

// These are the gate's rules that need a folder of programs. The package gate tests the others.

func mcosim(t *testing.T, code exit.Code, command string, texts ...string) []byte {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if got := cli.Main(scenarios.FS(), strings.Fields(command), &stdout, &stderr); got != int(code) {
		t.Fatalf("%s: exit %d, want %d\n%s%s", command, got, code, &stdout, &stderr)
	}
	for _, text := range texts {
		if !strings.Contains(stdout.String()+stderr.String(), text) {
			t.Errorf("%s does not say %q:\n%s%s", command, text, &stdout, &stderr)
		}
	}
	return stdout.Bytes()
}

func TestAGateWantsAllFourPrograms(t *testing.T) {
	dir := filepath.Dir(standIn{Release: "4.20"}.install(t).Path)
	mcosim(t, exit.BadInput, "gate "+dir, "no machine-config-operator", "--real controller")
	mcosim(t, exit.CannotTell, "gate --real controller "+dir+" proxy-noproxy-skew", "proxy-noproxy-skew was asked for")
}

func TestTheModelNeverStandsInForAProgramThatCannotRun(t *testing.T) {
	// The operator of this stand-in is too old to run, and its other programs are never asked.
	dir := filepath.Dir(standIn{Release: "4.11"}.install(t).Path)
	for _, name := range []string{"operator", "server", "daemon"} {
		write(t, filepath.Join(dir, "machine-config-"+name), "#!/bin/sh\necho MachineConfigOperator v4.11.0-"+standInCommit)
	}
	for _, command := range []string{"gate", "run parity --mco", "check . --mco", "explore --mco"} {
		mcosim(t, exit.Environment, command+" "+dir, "machine-config-operator cannot run here", "--real controller,server")
	}
	_, err := harness.Start(t.Context(), harness.Options{MCO: dir})
	wantError(t, err, exit.Environment, "--real")
}

func TestTwoBuildsOfAProgramAreRefused(t *testing.T) {
	first := standIn{Release: "4.20"}.install(t).Path
	dir, script := filepath.Dir(first), string(must.Get(os.ReadFile(first)))
	second := filepath.Join(dir, "_output", runtime.GOOS, runtime.GOARCH, filepath.Base(first))
	write(t, second, script)
	must.Get(upstream.Open(t.Context(), upstream.Options{Path: dir}))
	write(t, second, script+"# newer\n")
	mcosim(t, exit.BadInput, "gate --real controller "+dir, first, second)
}

func TestALogThatIsNotUnderstoodIsNoRegression(t *testing.T) {
	for _, reworded := range []string{"-KubeletConfigController", " syncing", "Finished syncing"} {
		options := standIn{Release: "4.20", Reworded: reworded}.install(t)
		options.Patience = 15 * time.Second
		t.Run(reworded, func(t *testing.T) {
			t.Parallel()
			report := must.Get(gate.Run(t.Context(), gate.Options{
				Options: suite.Options{Components: must.Get(upstream.Open(t.Context(), options)), Nodes: nodes.Process, NoRecords: true},
				Catalog: suite.Catalog{FS: scenarios.FS()},
			}))
			_, err := report.GateCode()
			wantError(t, err, exit.CannotTell, "is not understood", reworded)
			if regressed := report.BugsThatAre(result.Regressed); len(regressed) > 0 || len(report.Results) != 1 {
				t.Errorf("want the plain install alone, and no regression; got %+v", report.Results)
			}
		})
	}
}

func TestCheckPlaysWithTheBuildsFeatureGates(t *testing.T) {
	// It refuses to render unless it is given a gate that only its checkout's table has.
	options := standIn{Release: "4.20", before: `[ "$2" = --manifest-dir ] && { /bin/grep -rq OnlyInThisBuild manifests || exit 9; }`}.install(t)
	dir, config := filepath.Dir(options.Path), filepath.Join(t.TempDir(), "install-config.yaml")
	write(t, filepath.Join(dir, "vendor/github.com/openshift/api/features.md"),
		"| FeatureGate | Default on SelfManagedHA |\n| --- | --- |\n| OnlyInThisBuild | Enabled |\n")
	write(t, config, "{apiVersion: v1, baseDomain: example.com, metadata: {name: demo}, platform: {none: {}}, pullSecret: '{\"auths\":{}}'}")
	t.Parallel()
	var report check.Report
	must.Do(t, json.Unmarshal(mcosim(t, exit.OK, "check -o json "+config+" --mco "+dir), &report))
	if report.Verdict != result.Match || report.Subject != result.SomeReal {
		t.Errorf("got %+v", report)
	}
}
