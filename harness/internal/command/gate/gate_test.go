package gate_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcosim/mcosim/harness/internal/command/gate"
	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/component/model"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/harness/internal/suite"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/scenarios"
)

// controller is NOT a real controller. It is the model's, described as a real one is.
type controller struct {
	model.Controller
	release string
	// spoil is called with each bootstrap's own copy of the profile.
	spoil func(*release.Profile) error
}

func (c controller) Describe() component.Description {
	return component.Description{
		Build: "a stand-in", Release: c.release, Owns: []string{"inputs.userPoolReplacesBuiltIn", "render.producers", "render.merge", scenario.ControllerProducersSwitch},
	}
}

func (c controller) Bootstrap(ctx context.Context, host *component.BootstrapHost) error {
	if c.spoil != nil {
		if err := c.spoil(host.Profile); err != nil {
			return err
		}
	}
	return c.Controller.Bootstrap(ctx, host)
}

// daemon is likewise the model's.
type daemon struct {
	model.Daemon
	spoil func(*release.Profile)
}

func (d daemon) Program(cluster *component.Cluster) *machine.Program {
	p := cluster.Profile
	own := *p
	if d.spoil != nil {
		d.spoil(&own)
	}
	return d.Daemon.Program(&component.Cluster{Profile: &own})
}

func (d daemon) Describe() component.Description {
	description := d.Daemon.Describe()
	description.Build, description.Release, description.Owns = "a stand-in", "4.20", []string{"node.kernelArgs", "node.update", "node.validation"}
	return description
}

func with(c controller) component.Set {
	set := model.Set()
	set.Controller = c
	return set
}

// judge runs a gate. A name with a space in it is the text of a scenario named test.
func judge(t *testing.T, set component.Set, names ...string) result.Report {
	t.Helper()
	for i, name := range names {
		if strings.Contains(name, " ") {
			names[i] = filepath.Join(t.TempDir(), "test.yaml")
			must.Do(t, os.WriteFile(names[i], []byte(`{apiVersion: mcosim/v1, kind: Scenario, name: test, release: "4.20", `+name+`}`), 0o600))
		}
	}
	report, err := gate.Run(t.Context(), gate.Options{
		Options: suite.Options{Backend: suite.Memory, Components: set, NoRecords: true},
		Catalog: suite.Catalog{FS: scenarios.FS()}, Names: names,
		Jobs: 2, Replay: func(c scenario.Case) string { return "replay " + c.Variant },
	})
	must.Do(t, err)
	return report
}

func want(t *testing.T, set component.Set, name string, code exit.Code, verdict result.BugVerdict, reason string) result.Report {
	t.Helper()
	report := judge(t, set, name)
	got, _ := report.GateCode()
	if len(report.Bugs) != 1 || report.Bugs[0].Verdict != verdict || !strings.Contains(report.Bugs[0].Reason, reason) || got != code {
		t.Errorf("%s: want %s (%s) and exit %d, got %+v and exit %d", name, verdict, reason, code, report.Bugs, got)
	}
	return report
}

func TestVerdicts(t *testing.T) {
	older, newer := with(controller{release: "4.20"}), with(controller{release: "5.0"})
	want(t, older, "day0-kubeletconfig-ignored", exit.OK, result.Guarded, "behaved")
	want(t, older, "day0-master-pool-manifest", exit.OK, result.Open, "4.20 has no fix")
	want(t, newer, "day0-master-pool-manifest", exit.OK, result.Guarded, "behaved")
	want(t, newer, "day0-credential-provider-ignored", exit.OK, result.Open, "no fix yet")

	backported := with(controller{release: "4.20", spoil: func(p *release.Profile) error { p.Inputs.UserPoolReplacesBuiltIn = true; return nil }})
	want(t, backported, "day0-master-pool-manifest", exit.OK, result.Guarded, "behaved")
	undone := with(controller{release: "5.0", spoil: func(p *release.Profile) error { p.Inputs.UserPoolReplacesBuiltIn = false; return nil }})
	want(t, undone, "day0-master-pool-manifest", exit.Finding, result.Regressed, "the bug is back")
}

func TestAScenarioThatIsNamedMustBeJudged(t *testing.T) {
	set := with(controller{release: "4.20"})
	want(t, set, "day0-credential-provider-ignored", exit.CannotTell, result.Unjudged, "arose after 4.20")
	want(t, set, "proxy-noproxy-skew", exit.CannotTell, result.Unjudged, "outside")
	want(t, set, "gzip-file-false-drift", exit.CannotTell, result.Unjudged, "the daemon, which the model plays")
	want(t, set, "first-render-before-templates", exit.CannotTell, result.Unjudged, "")
	for code, set := range map[exit.Code]component.Set{exit.CannotTell: set, exit.Finding: with(controller{release: "4.20", spoil: ignoreKubeletConfigs})} {
		if got, _ := judge(t, set, "day0-kubeletconfig-ignored", "proxy-noproxy-skew").GateCode(); got != code {
			t.Errorf("beside another scenario the exit code is %d, want %d", got, code)
		}
	}
}

func TestAScenarioWithNoBugIsATest(t *testing.T) {
	// The model of 4.20 fails this, and this build has the fix.
	const needsTheFix = `requires: mco, components: [controller], variants: {test: {release: "4.18", expect: [healthy]}}, install: {manifests: [{
		apiVersion: machineconfiguration.openshift.io/v1, kind: MachineConfigPool, metadata: {name: master}, spec: {
		machineConfigSelector: {matchLabels: {machineconfiguration.openshift.io/role: master}}, nodeSelector: {matchLabels: {node-role.kubernetes.io/master: ""}}}}]}`
	fixed := with(controller{release: "4.20", spoil: func(p *release.Profile) error { p.Inputs.UserPoolReplacesBuiltIn = true; return nil }})
	want(t, fixed, needsTheFix, exit.OK, result.Guarded, "behaved")
	want(t, with(controller{release: "4.20"}), needsTheFix, exit.Finding, result.Regressed, "the variant test fails")
	want(t, fixed, strings.Replace(needsTheFix, "[controller]", "[daemon]", 1), exit.CannotTell, result.Unjudged, "daemon")
}

func TestExpectationsArePlayedAsWritten(t *testing.T) {
	want(t, with(controller{release: "5.0"}), `components: [controller], variants: {bug: {expect: [drift: {pool: master}]},
		fixed: {expect: [healthy, log: {matches: words of another release}]}}`, exit.Finding, result.Regressed, "fails")
}

func ignoreKubeletConfigs(p *release.Profile) error {
	p.Render.Producers.KubeletConfig.Runs = release.RunsInCluster
	return nil
}

// inPlays spoils the bootstraps of these numbers. The plain install is the first.
func inPlays(spoil func(*release.Profile) error, numbers ...int) component.Set {
	var plays atomic.Int32
	return with(controller{release: "4.20", spoil: func(p *release.Profile) error {
		if slices.Contains(numbers, int(plays.Add(1))) {
			return spoil(p)
		}
		return nil
	}})
}

func crash(*release.Profile) error { return component.Crashed("it died") }

func TestTwoFailuresAreARegression(t *testing.T) {
	report := want(t, inPlays(ignoreKubeletConfigs, 2, 3), "day0-kubeletconfig-ignored", exit.Finding, result.Regressed, "the bug is back")
	if causes := report.Results[0].Causes; len(causes) == 0 || causes[0].Input.Kind != "KubeletConfig" || report.Bugs[0].Replay != "replay fixed" {
		t.Errorf("the causes are %+v, and the bug is %+v", causes, report.Bugs[0])
	}
	want(t, inPlays(crash, 2, 3), "day0-kubeletconfig-ignored", exit.Finding, result.Regressed, "died")
}

func TestOneFailureIsUnstable(t *testing.T) {
	for _, spoil := range []func(*release.Profile) error{ignoreKubeletConfigs, crash} {
		report := want(t, inPlays(spoil, 2), "day0-kubeletconfig-ignored", exit.CannotTell, result.Unstable, "a first run failed")
		if len(report.Results[0].Unstable) == 0 {
			t.Error("the first run's failures are hidden")
		}
	}
}

func TestABrokenPlainInstallEndsTheGate(t *testing.T) {
	for code, spoil := range map[exit.Code]func(*release.Profile) error{
		exit.Finding:     crash,
		exit.Environment: func(*release.Profile) error { return errors.New("no shim knows a command") },
		exit.CannotTell:  func(*release.Profile) error { return component.NotUnderstood("controller", "a line", "") },
	} {
		report := judge(t, inPlays(spoil, 1, 2))
		if got, _ := report.GateCode(); got != code || len(report.Results) != 1 || report.Results[0].Scenario != result.PlainInstall {
			t.Errorf("want exit %d and the plain install alone, got %d and %+v", code, got, report.Results)
		}
		if len(report.BugsThatAre(result.Guarded)) > 0 || report.BugOf("parity").Verdict != result.Unjudged {
			t.Errorf("the verdicts are %+v", report.Bugs)
		}
	}
}

func TestABugIsNotGuardedByMissingItsPoint(t *testing.T) {
	const doubled = `components: [daemon], open: true,
		steps: [{at: {after: tuning-file, node: worker-0}, reboot: worker-0}, {apply: [{apiVersion: machineconfiguration.openshift.io/v1,
			kind: MachineConfig, metadata: {name: nosmt, labels: {machineconfiguration.openshift.io/role: worker}}, spec: {kernelArguments: [nosmt]}}]}],
		variants: {bug: {expect: [nodes: {name: worker-0, diverged: nosmt is doubled}]}}`
	set := model.Set()
	set.Daemon = daemon{}
	want(t, set, doubled, exit.OK, result.Open, "no fix")
	set.Daemon = daemon{spoil: func(p *release.Profile) {
		p.Node.Update.Steps = slices.DeleteFunc(slices.Clone(p.Node.Update.Steps), func(step release.UpdateStep) bool { return step == "tuning-file" })
	}}
	want(t, set, doubled, exit.CannotTell, result.Unjudged, "never met the inputs")
}

func TestRunSaysThatAnOutsideBugIsNotTheBuilds(t *testing.T) {
	harness, err := suite.Open(t.Context(), suite.Options{Backend: suite.Memory, Components: with(controller{release: "4.20"}), NoRecords: true})
	must.Do(t, err)
	defer harness.Close()
	bug, _ := must.Get(suite.Catalog{FS: scenarios.FS()}.Load("proxy-noproxy-skew"))[0].Bug()
	r, err := harness.Run(t.Context(), bug)
	if err != nil || r.Outcome != result.Reproduces || r.Unjudged == "" || len(r.Relaxed) == 0 || len(r.Moved) == 0 {
		t.Errorf("want a bug that reproduces, unjudged and with its changes; got %+v, %v", r, err)
	}
}
