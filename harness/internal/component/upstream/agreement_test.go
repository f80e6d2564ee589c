package upstream_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/component/upstream"
	"github.com/mcosim/mcosim/harness/internal/judge/diagnose"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/run"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/harness/internal/suite"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/release"
)

const buildsVariable = "MCOSIM_TEST_MCO"

// earlierBuilds has the values that make a profile, which is a branch's tip, one of its earlier commits.
var earlierBuilds = map[string]string{
	"c08c04858": `{"render": {"gates": {"leftOutOfSets": []}}}`,
	"a627415c2": `{"render": {"templates": {"statusFrequency": false}, "nodeConfig": {
		"whenAbsent": {"cgroupMode": "v1", "workerLatencyProfile": "Default"}, "cgroupsInBootstrapKubeletConfig": false}}}`,
	"dc8406285": `{"render": {"templates": {"statusFrequency": false}}}`,
}

// TestModelAgreesWithRealControllers gives the model and each real build the
// same installs, and wants the same paths to differ between the two sides.
func TestModelAgreesWithRealControllers(t *testing.T) {
	folders := filepath.SplitList(os.Getenv(buildsVariable))
	if len(folders) == 0 {
		t.Skipf("needs real controllers: set %s to folders, separated by colons, that each hold a machine-config-controller and its templates", buildsVariable)
	}
	inputs, err := suite.ReadFile("testdata/day0.yaml")
	must.Do(t, err)
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			t.Parallel()
			components, err := upstream.Open(t.Context(), upstream.Options{
				Path: filepath.Join(folder, "machine-config-controller"), Templates: filepath.Join(folder, "templates"),
			})
			must.Do(t, err)
			profile, harness := profileOf(t, components), openHarness(t, components)
			for _, variant := range inputs.VariantNames() {
				t.Run(variant, func(t *testing.T) { compare(t, harness, inputs.Case(variant, ""), profile) })
			}
		})
	}
}

func profileOf(t *testing.T, components component.Set) *release.Profile {
	var values json.RawMessage
	for commit, overrides := range earlierBuilds {
		if strings.Contains(components.Summary(), commit) {
			values = json.RawMessage(overrides)
		}
	}
	profile, err := release.Load(components.Describe().Release, values)
	must.Do(t, err)
	return profile
}

func compare(t *testing.T, harness *suite.Harness, c scenario.Case, profile *release.Profile) {
	gates := profile.Render.Gates
	if _, known := gates.Sets["IPv6DualStackNoUpgrade"]; c.Variant == "dual-stack" && !known {
		t.Skip("this release has no such feature set; dual-stack-custom stands for it")
	}
	if c.Variant == "gate-skew" && !gates.FromStatus {
		t.Skip("this release does not read the FeatureGate's status")
	}
	modelled, err := run.Run(t.Context(), planFor(t, c, profile), run.InMemory())
	must.Do(t, err)
	observed, err := harness.Play(t.Context(), planFor(t, c, profile))
	must.Do(t, err)

	want, got := differences(t, observed), differences(t, modelled)
	t.Logf("real controller: %v", want)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("paths that differ between the sides (-real +model):\n%s", diff)
	}
}

func planFor(t *testing.T, c scenario.Case, profile *release.Profile) run.Plan {
	plan, err := run.PlanFor(c, profile)
	must.Do(t, err)
	plan.Masters, plan.Workers = 0, 0
	for _, m := range plan.Assets.Bootstrap {
		if proxy, ok := m.Object.(*configv1.Proxy); ok && c.Variant == "proxy-skew" {
			entries := strings.Split(proxy.Status.NoProxy, ",")
			slices.Reverse(entries)
			proxy.Status.NoProxy = strings.Join(entries, ",")
		}
		if gate, ok := m.Object.(*configv1.FeatureGate); ok && c.Variant == "gate-skew" {
			status := &gate.Status.FeatureGates[0]
			status.Disabled, status.Enabled = append(status.Disabled, status.Enabled[0]), status.Enabled[1:]
		}
	}
	return plan
}

// differences gives, for each pool whose two names differ, the paths that do. It
// looks at the cluster's last render, which does not depend on the host's speed.
func differences(t *testing.T, rec *record.Record) map[string][]string {
	if rec.Bootstrap.Error != "" {
		t.Fatalf("bootstrap failed: %s", rec.Bootstrap.Error)
	}
	paths := map[string][]string{}
	for _, name := range []string{mco.Master, mco.Worker} {
		pool := mco.Find[*mcfgv1.MachineConfigPool](rec.Final.Objects, name)
		first, last := rec.Bootstrap.Rendered[name], mco.Find[*mcfgv1.MachineConfig](rec.Final.Objects, pool.Spec.Configuration.Name)
		if last == nil {
			t.Fatalf("pool %s has no config: %v", name, pool.Status.Conditions)
		}
		if first.Name == last.Name {
			continue
		}
		causes, err := diagnose.Compare(diagnose.Side{Rendered: first}, diagnose.Side{Rendered: last})
		must.Do(t, err)
		var differing []string
		for _, cause := range causes {
			differing = append(differing, cause.Path)
		}
		paths[name] = slices.Compact(slices.Sorted(slices.Values(differing)))
	}
	return paths
}
