package component

import (
	"strings"
	"testing"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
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
    expect: [healthy]
  plain: {expect: [healthy]}
  ours: {values: {network: {noProxy: {clusterSuffixes: false}}}, steps: [restart: operator], expect: [healthy]}
  values: {values: *owned, expect: [healthy]}
  upgrade: {steps: *upgrade, expect: [healthy]}
  hold: {steps: [hold: render], expect: [healthy]}
  point: {install: {steps: [{at: {after: template}, restart: operator}]}, expect: [healthy]}
`

// described is a component that is only ever described.
type described struct {
	Component
	d Description
}

func (d described) Describe() Description                   { return d.d }
func (described) Program(*release.Profile) *machine.Program { return nil }

func withRealController(release string) Set {
	return Set{
		Operator:   described{d: Description{Points: []string{mco.Operator}}},
		Controller: described{d: Description{Build: "a build", Release: release, Owns: []string{"render.gates", "render.producers"}}},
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

func TestWhatARealControllerSkips(t *testing.T) {
	for _, test := range []struct{ variant, release, want string }{
		{"bug", "4.20", ""},
		{"fixed", "4.6", ""},
		{"plain", "4.6", ""},
		{"ours", "4.6", ""},
		{"plain", "4.20", "controller of 4.6"},
		{"values", "4.6", "render.gates"},
		{"upgrade", "4.6", "an upgrade"},
		{"hold", "4.6", "render controller"},
		{"point", "4.6", "template controller"},
	} {
		got := withRealController(test.release).SkipReason(caseForReal(t, test.variant))
		if (got == "") != (test.want == "") || !strings.Contains(got, test.want) {
			t.Errorf("%s on %s: the reason is %q, want %q", test.variant, test.release, got, test.want)
		}
	}
}

func TestCaseForARealController(t *testing.T) {
	original := caseForReal(t, "bug")
	c := withRealController("4.12").Adapt(original)
	p, err := c.Profile()
	if err != nil || p.Name != "4.12" || !p.Render.Gates.Custom || p.Network.NoProxy.ClusterSuffixes {
		t.Errorf("want 4.12 with the network's values alone, got %+v, %v", p, err)
	}
	for _, got := range [][]scenario.Expectation{c.Expect, c.Source.Variants["bug"].Expect} {
		if len(got) != 3 || got[2].Nodes.Reason != "" || !got[2].Nodes.BesideDefaults ||
			*got[0].Drift != (scenario.DriftCheck{Input: "Proxy/cluster"}) || got[1].Drift.Path != "/etc/b" {
			t.Errorf("the signature on another release is %+v", got)
		}
	}
	if same := withRealController("4.6").Adapt(original).Expect; len(same) != 4 || same[3].Nodes.Reason == "" || same[1].Drift.Path != "/etc/a" {
		t.Errorf("the signature on its own release is %+v", same)
	}

	steps := withRealController("4.12").Adapt(caseForReal(t, "fixed")).Steps
	if current, old := steps[1].BootImage.Release, steps[2].BootImage.Release; current != "4.12" || old != "4.9" {
		t.Errorf("the boot images are of %s and %s", current, old)
	}
	upgrade := steps[0].Upgrade
	if p, err = release.Load(upgrade.Release, scenario.Raw(upgrade.Values)); err != nil || p.Name != "4.12" || p.Payload.Version != "4.12.1" {
		t.Errorf("want an upgrade to 4.12.1, got %+v, %v", p, err)
	}
}

func TestHealthyByLuck(t *testing.T) {
	target := func(at time.Duration, name string) record.Entry {
		pool := &mcfgv1.MachineConfigPool{}
		pool.Name, pool.Spec.Configuration.Name = mco.Master, name
		return record.Entry{At: at, After: pool}
	}
	served := &mcfgv1.MachineConfig{}
	served.Name = "served"
	for name, test := range map[string]struct {
		timeline []record.Entry
		want     bool
	}{
		"in passing":       {[]record.Entry{target(0, ""), target(1, "served"), target(1, "other")}, true},
		"in the end":       {[]record.Entry{target(1, "other"), target(1, "served")}, false},
		"changed on day 2": {[]record.Entry{target(1, "served"), target(2, "other")}, false},
		"never":            {[]record.Entry{target(1, "other")}, false},
	} {
		rec := &record.Record{Timeline: test.timeline, Bootstrap: record.Bootstrap{Rendered: map[string]*mcfgv1.MachineConfig{mco.Master: served}}}
		if got := healthyByLuck(rec); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
