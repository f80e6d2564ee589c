package component

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/release"
)

const forReal = `apiVersion: mcosim/v1
kind: Scenario
name: example
release: "4.6"
variants:
  bug:
    values: &owned {render: {gates: {custom: false}}, network: {noProxy: {clusterSuffixes: false}}}
    expect:
      - operator: {Available: False}
      - drift: {path: /etc/a, input: Proxy/cluster}
      - drift: {path: /etc/b}
      - nodes: {state: Degraded, reason: not found, args: [nosmt]}
  fixed:
    release: "4.9"
    steps: &upgrade [upgrade: {release: "4.10"}, bootImage: {release: "4.10"}, bootImage: {release: "4.9"}]
    expect: [healthy, log: {matches: words}]
  plain: {expect: [healthy]}
  ours: {values: {network: {noProxy: {clusterSuffixes: false}}}, steps: [restart: operator], expect: [healthy]}
  values: {values: *owned, expect: [healthy]}
  upgrade: {steps: *upgrade, expect: [healthy]}
  real: {requires: mco, expect: [healthy]}
  new: {since: "4.9", expect: [healthy]}
  old: {until: "4.5", expect: [healthy]}
  hold: {steps: [hold: render], expect: [healthy]}
  point: {install: {steps: [{at: {after: template}, restart: operator}]}, expect: [healthy]}
`

// described is a component that is only ever described.
type described struct {
	Component
	d Description
}

func (d described) Describe() Description           { return d.d }
func (described) Program(*Cluster) *machine.Program { return nil }

func withRealController(release string) Set {
	return Set{
		Operator:   described{d: Description{Points: []string{mco.Operator}}},
		Controller: described{d: Description{Build: release, Release: release, Owns: []string{"render.gates", "render.producers"}}},
		Server:     described{},
		Daemon:     described{d: Description{Points: machine.Steps()}},
	}
}

func caseForReal(t *testing.T, variant string) scenario.Case {
	t.Helper()
	s, err := scenario.Parse("example.yaml", []byte(forReal))
	if err != nil {
		t.Fatal(err)
	}
	return s.Case(variant, "")
}

func TestWhatIsSkipped(t *testing.T) {
	for _, test := range []struct {
		variant, release string
		cause            result.SkipCause
		reason           string
	}{
		{"bug", "4.20", "", ""},
		{"fixed", "4.6", "", ""},
		{"plain", "4.6", "", ""},
		{"ours", "4.6", "", ""},
		{"real", "4.6", "", ""},
		{"real", "", result.NeedsBuild, "pass --mco"},
		{"plain", "4.20", result.OtherRelease, "written for 4.6"},
		{"new", "4.6", result.OtherRelease, "began with 4.9"},
		{"old", "4.6", result.OtherRelease, "ended with 4.5"},
		{"values", "4.6", result.HiddenInBuild, "render.gates"},
		{"upgrade", "4.6", result.HiddenInBuild, "an upgrade"},
		{"hold", "4.6", result.HiddenInBuild, "render controller"},
		{"point", "4.6", result.HiddenInBuild, "template controller"},
	} {
		got := cmp.Or(Resolve(caseForReal(t, test.variant), withRealController(test.release), "").Skip, &result.Skipped{})
		if got.Cause != test.cause || !strings.Contains(got.Reason, test.reason) {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
}

func TestACaseMovesToTheBuild(t *testing.T) {
	r := Resolve(caseForReal(t, "bug"), withRealController("4.12"), "")
	p, err := r.Case.Profile()
	if err != nil || p.Name != "4.12" || !p.Render.Gates.Custom || p.Network.NoProxy.ClusterSuffixes {
		t.Errorf("want 4.12 with the network's values alone, got %+v, %v", p, err)
	}
	if moved, dropped := r.Moved, r.Dropped; len(moved) != 1 || len(dropped) != 1 || !strings.Contains(dropped[0], "render.gates.custom") {
		t.Errorf("the changes are %q and %q", moved, dropped)
	}
	steps := Resolve(caseForReal(t, "fixed"), withRealController("4.12"), "").Case.Steps
	if current, old := steps[1].BootImage.Release, steps[2].BootImage.Release; current != "4.12" || old != "4.9" {
		t.Errorf("the boot images are of %s and %s", current, old)
	}
	upgrade := steps[0].Upgrade
	if p, err = release.Load(upgrade.Release, scenario.Raw(upgrade.Values)); err != nil || p.Name != "4.12" || p.Payload.Version != "4.12.1" {
		t.Errorf("want an upgrade to 4.12.1, got %+v, %v", p, err)
	}
}

func TestOnlyAPastBugInAnotherReleaseIsRelaxed(t *testing.T) {
	r := Resolve(caseForReal(t, "bug"), withRealController("4.12"), "")
	if got := r.Case.Expect; len(got) != 2 || *got[0].Drift != (scenario.DriftCheck{Input: "Proxy/cluster"}) || got[1].Drift.Path != "/etc/b" || len(r.Relaxed) != 3 {
		t.Errorf("on another release it expects %+v, after %q", got, r.Relaxed)
	}
	open := caseForReal(t, "bug")
	open.Role = scenario.OpenBug
	for release, c := range map[string]scenario.Case{"4.6": caseForReal(t, "bug"), "4.12": open, "4.20": caseForReal(t, "fixed")} {
		if r := Resolve(c, withRealController(release), ""); !reflect.DeepEqual(r.Case.Expect, c.Expect) || len(r.Relaxed) > 0 {
			t.Errorf("%s on %s expects %+v", c.ID, release, r.Case.Expect)
		}
	}
}

func TestResolveLeavesItsArgumentAlone(t *testing.T) {
	for _, variant := range []string{"bug", "fixed"} {
		c := caseForReal(t, variant)
		if Resolve(c, withRealController("4.12"), ""); !reflect.DeepEqual(c, caseForReal(t, variant)) {
			t.Errorf("%s has changed", variant)
		}
	}
}

func TestWhoIsAccountable(t *testing.T) {
	const (
		manifest = `install: {manifests: [{apiVersion: config.openshift.io/v1, kind: FeatureGate, metadata: {name: cluster}}]}`
		view     = `install: {bootstrap: {hide: [Proxy/cluster]}}`
		producer = `producers: [{name: other, sides: [cluster], template: "{{if false}}{{end}}"}]`
	)
	for _, test := range []struct{ components, bug, guard, setup, want string }{
		{"controller", manifest, "fixed", manifest, ""},
		{"controller", `values: {render: {gates: {custom: false}}}`, "fixed", "summary: x", ""},
		{"controller", `steps: [reboot: worker-0]`, "fixed", `steps: [expect: [healthy], reboot: worker-0, reboot: worker-1]`, ""},
		{"daemon", manifest, "fixed", manifest, "the daemon, which the model plays"},
		{"outside", manifest, "fixed", manifest, "outside"},
		{"", manifest, "fixed", manifest, "names no components"},

		{"controller", manifest, "fixed", "summary: x", "lacks the manifest FeatureGate/cluster"},
		{"controller", `steps: [reboot: worker-0]`, "fixed", `steps: [reboot: worker-1]`, "lacks the step"},
		{"controller", `install: {config: {fips: true}}`, "fixed", `install: {config: {fips: false}}`, "lacks install.config.fips"},
		{"controller", manifest, "gate", "summary: x", "lacks the manifest"},
		{"controller", manifest, "gate", `install: {config: {featureSet: TechPreviewNoUpgrade}}`, ""},

		{"controller", `values: {installer: {noProxy: {clusterSuffixes: false}}}`, "fixed", "summary: x", "switched on in a part that the model plays"},
		{"controller", view, "fixed", "summary: x", "switched on"},
		{"controller", producer, "fixed", "summary: x", "switched on"},
		{"controller", view, "gate", "summary: x", ""},
	} {
		s := must.Get(scenario.Parse("test.yaml", fmt.Appendf(nil, `{apiVersion: mcosim/v1, kind: Scenario, name: test, release: "4.20", components: [%s],
			variants: {bug: {%s, expect: [drift: {pool: master}]}, %s: {%s, expect: [healthy]}}}`, test.components, test.bug, test.guard, test.setup)))
		got := Resolve(s.Case(test.guard, ""), withRealController("4.20"), "").Unjudged
		if (got == "") != (test.want == "") || !strings.Contains(got, test.want) {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}
