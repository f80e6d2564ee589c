package gate_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/mcosim/mcosim/harness/internal/command/gate"
	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/component/model"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/harness/internal/suite"
	"github.com/mcosim/mcosim/internal/machine"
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
		Build: "a stand-in", Release: c.release, Owns: []string{"inputs.userPoolReplacesBuiltIn", "render.producers", "render.merge"},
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

func (d daemon) Program(p *release.Profile) *machine.Program {
	own := *p
	if d.spoil != nil {
		d.spoil(&own)
	}
	return d.Daemon.Program(&own)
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

func shipped(t *testing.T, names ...string) []*scenario.Scenario {
	t.Helper()
	loaded, err := suite.Catalog{FS: scenarios.FS()}.Load(names...)
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func judge(t *testing.T, set component.Set, all []*scenario.Scenario) result.Report {
	t.Helper()
	report, err := gate.Run(t.Context(), all, gate.Options{
		Options: suite.Options{Backend: suite.Memory, Components: set, NoRecords: true},
		Jobs:    2, Replay: func(c scenario.Case) string { return "replay " + c.Variant },
	})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func want(t *testing.T, set component.Set, name string, verdict result.BugVerdict, reason string) result.Report {
	t.Helper()
	report := judge(t, set, shipped(t, name))
	if got := report.Bugs[0]; got.Verdict != verdict || !strings.Contains(got.Reason, reason) {
		t.Errorf("%s is %s (%s), want %s (%s)", name, got.Verdict, got.Reason, verdict, reason)
	}
	return report
}

func TestVerdicts(t *testing.T) {
	older, newer := with(controller{release: "4.20"}), with(controller{release: "5.0"})
	want(t, older, "day0-kubeletconfig-ignored", result.Guarded, "behaved")
	want(t, older, "day0-master-pool-manifest", result.Open, "4.20 has no fix")
	want(t, newer, "day0-master-pool-manifest", result.Guarded, "behaved")
	want(t, older, "day0-credential-provider-ignored", result.Unjudged, "arose after 4.20")
	want(t, newer, "day0-credential-provider-ignored", result.Open, "no fix yet")
	want(t, older, "proxy-noproxy-skew", result.Unjudged, "outside")
	want(t, older, "first-render-before-templates", result.Unjudged, "")

	backported := with(controller{release: "4.20", spoil: func(p *release.Profile) error { p.Inputs.UserPoolReplacesBuiltIn = true; return nil }})
	want(t, backported, "day0-master-pool-manifest", result.Guarded, "behaved")
}

func ignoreKubeletConfigs(p *release.Profile) error {
	p.Render.Producers.KubeletConfig.Runs = release.RunsInCluster
	return nil
}

func TestRegressionHasItsCauseAndReplay(t *testing.T) {
	report := want(t, with(controller{release: "4.20", spoil: ignoreKubeletConfigs}), "day0-kubeletconfig-ignored", result.Regressed, "the bug is back")
	if causes := report.Results[0].Causes; len(causes) == 0 || causes[0].Input.Kind != "KubeletConfig" || report.Bugs[0].Replay != "replay fixed" {
		t.Errorf("the causes are %+v, and the bug is %+v", causes, report.Bugs[0])
	}
	crash := func(*release.Profile) error { return component.Crashed("it died") }
	want(t, with(controller{release: "4.20", spoil: crash}), "day0-kubeletconfig-ignored", result.Regressed, "died")
}

func TestOneFailureIsUnstable(t *testing.T) {
	runs := 0
	once := func(p *release.Profile) error {
		if runs++; runs > 1 {
			return nil
		}
		return ignoreKubeletConfigs(p)
	}
	report := want(t, with(controller{release: "4.20", spoil: once}), "day0-kubeletconfig-ignored", result.Guarded, "a first run failed")
	if len(report.Results[0].Unstable) == 0 {
		t.Error("the first run's failures are hidden")
	}
}

func TestDaemonBugNeedsARealDaemon(t *testing.T) {
	var daemonBugs []*scenario.Scenario
	for _, s := range shipped(t, suite.Catalog{FS: scenarios.FS()}.Names()...) {
		if slices.Contains(s.Components, component.DaemonName) {
			daemonBugs = append(daemonBugs, s)
		}
	}
	report := judge(t, with(controller{release: "4.20"}), daemonBugs)
	if unjudged := report.BugsThatAre(result.Unjudged); len(unjudged) < 10 || len(unjudged) != len(daemonBugs) {
		t.Errorf("of %d daemon bugs, %d are unjudged: %+v", len(daemonBugs), len(unjudged), report.Bugs)
	}
	set := model.Set()
	set.Daemon = daemon{}
	want(t, set, "gzip-file-false-drift", result.Guarded, "behaved")
}

func TestOpenBugIsNotGuardedByMissingItsPoint(t *testing.T) {
	s, err := scenario.Parse("test.yaml", []byte(`{apiVersion: mcosim/v1, kind: Scenario, name: test, release: "4.20", components: [daemon], open: true,
		steps: [{at: {after: tuning-file, node: worker-0}, reboot: worker-0}, {apply: [{apiVersion: machineconfiguration.openshift.io/v1,
			kind: MachineConfig, metadata: {name: nosmt, labels: {machineconfiguration.openshift.io/role: worker}}, spec: {kernelArguments: [nosmt]}}]}],
		variants: {bug: {expect: [nodes: {name: worker-0, diverged: nosmt is doubled}]}}}`))
	if err != nil {
		t.Fatal(err)
	}
	dropThePoint := func(p *release.Profile) {
		p.Node.Update.Steps = slices.DeleteFunc(slices.Clone(p.Node.Update.Steps), func(step release.UpdateStep) bool { return step == "tuning-file" })
	}
	for verdict, spoil := range map[result.BugVerdict]func(*release.Profile){result.Open: nil, result.Unjudged: dropThePoint} {
		set := model.Set()
		set.Daemon = daemon{spoil: spoil}
		if report := judge(t, set, []*scenario.Scenario{s}); report.Bugs[0].Verdict != verdict || len(report.Skipped)+len(report.Results) != 1 {
			t.Errorf("want %s, got %+v", verdict, report)
		}
	}
}

// Each of these claims that the controller is at fault, or claims nothing, and breaks the install in the model.
func TestBugOfTheModelIsNotTheBuilds(t *testing.T) {
	const images = "ConfigMap/openshift-machine-config-operator/machine-config-operator-images"
	for name, test := range map[string]struct{ components, setup string }{
		"a value":  {"[controller]", `values: {installer: {noProxy: {clusterSuffixes: false}}}`},
		"a view":   {"[controller]", `install: {bootstrap: {patch: [{object: ` + images + `, merge: {data: {infraImageKey: other}}}]}}`},
		"no claim": {"[]", `release: "4.3"`},
		"another operator": {"[controller]", `producers: [{name: other, sides: [cluster], template: ` +
			`"{apiVersion: config.openshift.io/v1, kind: Node, metadata: {name: cluster}, spec: {workerLatencyProfile: Default}}"}]`},
	} {
		s, err := scenario.Parse("test.yaml", []byte(`{apiVersion: mcosim/v1, kind: Scenario, name: test, release: "4.20", components: `+test.components+`,
			variants: {bug: {`+test.setup+`, expect: [drift: {pool: master}]}, fixed: {expect: [healthy]}}}`))
		if err != nil {
			t.Fatal(name, err)
		}
		set := with(controller{release: "4.20"})
		if bug := judge(t, set, []*scenario.Scenario{s}).Bugs[0]; bug.Verdict != result.Unjudged {
			t.Errorf("%s: the gate says %+v", name, bug)
		}
		if set.Unjudged(s.Case(scenario.BugVariant, "")) == "" {
			t.Errorf("%s: run would report the outcome as the build's", name)
		}
	}
}

func TestRunSaysThatAnOutsideBugIsNotTheBuilds(t *testing.T) {
	harness, err := suite.Open(t.Context(), suite.Options{Backend: suite.Memory, Components: with(controller{release: "4.20"}), NoRecords: true})
	if err != nil {
		t.Fatal(err)
	}
	defer harness.Close()
	r, err := harness.Run(t.Context(), shipped(t, "proxy-noproxy-skew")[0].Case(scenario.BugVariant, ""))
	if err != nil || r.Outcome != result.Reproduces || r.Unjudged == "" || len(r.Relaxed) == 0 {
		t.Errorf("want a bug that reproduces, unjudged and with relaxed checks; got %+v, %v", r, err)
	}
}
