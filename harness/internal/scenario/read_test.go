package scenario

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/mcosim/mcosim/internal/exit"
)

// head is four lines long.
const head = "apiVersion: mcosim/v1\nkind: Scenario\nname: test\nrelease: 4.10\n"

const healthy = "variants: {only: {expect: [healthy]}}\n"

func mustParse(t testing.TB, text string) *Scenario {
	t.Helper()
	s, err := Parse("test.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func marshalled(t testing.TB, s *Scenario) string {
	t.Helper()
	data, err := Marshal(s)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func shipped(t testing.TB) []string {
	t.Helper()
	files, _ := filepath.Glob("../../../scenarios/*.yaml")
	var texts []string
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(data))
	}
	if len(texts) == 0 {
		t.Fatal("found no scenarios")
	}
	return texts
}

func TestMistakesNameTheirLineAndCause(t *testing.T) {
	step := func(text string) string { return head + "steps: [" + text + "]\n" + healthy }
	expect := func(text string) string { return head + "variants: {only: {expect: [" + text + "]}}\n" }
	for _, test := range []struct{ text, want string }{
		{"", "1: the file is empty"},
		{"- a", "1: want a mapping"},
		{head + "steps: [\n", "5: not valid YAML"},
		{head + healthy + "---\n" + head, "7: a second document"},
		{head, "1: variants is missing"},
		{head + "variants: {}", "1: there are no variants"},
		{head + "name: again\n" + healthy, "5: this field is already set on line 3"},
		{head + "platfom: aws\n" + healthy, `5: unknown field "platfom"; did you mean "platform"?`},
		{head + "$line: 3\n" + healthy, `5: unknown field "$line"`},
		{head + "platform: asw\n" + healthy, `5: unknown platform "asw"; did you mean "aws"?`},
		{strings.Replace(head, "4.10", "4.66", 1) + healthy, `4: unknown release "4.66"; did you mean "4.6"?`},
		{strings.Replace(head, "/v1", "/v2", 1) + healthy, `1: unknown apiVersion "mcosim/v2"`},
		{head + "values: {render: {gates: {skip: nevr}}}\n" + healthy, `5: unknown skip "nevr"; did you mean "never"?`},
		{head + "values: {server: {preferSpec: 3}}\n" + healthy, "5: want true or false"},
		{head + "install: {registrySigner: root-ca}\n" + healthy, "5: only a real build asks the registry"},
		{head + "variants:\n  lazy: {}", "6: variant lazy expects nothing"},
		{head + "variants:\n  partial: {expect: [{platforms: [aws], healthy: true}]}", "6: variant partial expects nothing on azure"},
		{head + "steps: &a [*a]\n" + healthy, "5: nested deeper than the limit"},
		{head + "install: {config: &a {a: *a}}\n" + healthy, "5: nested deeper than the limit"},
		{step("{}"), "5: this step does nothing"},
		{step("{hold: render, reboot: worker-0}"), "5: a step does one thing, not hold and reboot"},
		{step("hold: rendr"), `5: unknown controller or machine "rendr"; did you mean "render"?`},
		{step("powerOff: wroker-0"), `5: unknown machine "wroker-0"; did you mean "worker-0"?`},
		{step("addMachine: {name: worker-0}"), "5: the name worker-0 is taken"},
		{step("{at: {after: kernel-arg}, powerOff: worker-0}"), `5: unknown point "kernel-arg"`},
		{step("{at: {after: render, node: worker-0}, powerOff: worker-0}"), "5: node goes with a machine step"},
		{step("restore: backup"), `5: unknown snapshot "backup"`},
		{step("delete: ConfigMap/only-a-name"), "5: \"ConfigMap/only-a-name\" does not name an object: write ConfigMap/NAMESPACE/NAME"},
		{step("patch: {object: Proxy/cluster, merge: {spec: {noproxy: x}}}"), `5: unknown field "spec.noproxy"`},
		{step("apply: [{apiVersion: v1, kind: FeatureGate}]"), "5: a FeatureGate has apiVersion config.openshift.io/v1"},
		{step("apply: [{apiVersion: config.openshift.io/v1, kind: FeatureGate}]"), "5: the FeatureGate has no metadata.name"},
		{step("apply: [{apiVersion: config.openshift.io/v1, kind: FeatureGate, metadata: {name: c}, spec: {featureset: X}}]"), `did you mean "featureSet"?`},
		{step("apply: [{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: a, namespace: b}}]"), "5: only kind enforces"},
		{head + "install: {config: {proxy: {httpproxy: x}}}\n" + healthy, "5: install.config: the model reads no field proxy.httpproxy"},
		{expect("never: {object: {name: Proxy/cluster, field: .status.noproxy, matches: x}}"), `did you mean "noProxy"?`},
		{expect("helthy"), `5: unknown field "helthy"; did you mean "healthy"?`},
		{expect("nodes: {reason: '('}"), "5: error parsing regexp"},
		{expect("nodes: {count: three}"), "5: want a whole number"},
		{expect("operator: {}"), "5: operator names no condition"},
		{expect("operator: {Degradd: True}"), `did you mean "Degraded"?`},
		{expect("never: {nodes: {reboots: 1}}"), "5: never and once see API objects only"},
		{expect("never: healthy"), "5: never and once take nodes, pool, operator or object"},
		{expect("never: {nodes: {pool: wroker}}"), `5: unknown pool "wroker"; did you mean "worker"?`},
		{expect("object: {name: Proxy/cluster, field: .spec}"), "5: field goes together with equals or matches"},
	} {
		_, err := Parse("test.yaml", []byte(test.text))
		if exit.CodeOf(err) != exit.BadInput || !strings.Contains(err.Error(), test.want) || !strings.HasPrefix(err.Error(), "test.yaml:") {
			t.Errorf("%s\nerror: %v\nwant:  %s", test.text, err, test.want)
		}
	}
}

func TestAllMistakesAreReportedOnceEach(t *testing.T) {
	_, err := Parse("test.yaml", []byte(head+`sumry: x
steps:
  - hold: nobody
variants:
  one: {expect: [healthy]}
  two: {expect: [helthy]}
`))
	found, _ := errors.AsType[Problems](err)
	var lines []int
	for _, problem := range found {
		lines = append(lines, problem.Line)
	}
	if !slices.Equal(lines, []int{5, 7, 10}) {
		t.Errorf("want one problem on each of lines 5, 7 and 10, got:\n%v", err)
	}
}

func TestAliasesCannotBlowUp(t *testing.T) {
	text := head + healthy + "install:\n  config:\n    a: &a [x, x, x, x, x, x, x, x, x]\n"
	for name := 'b'; name < 'm'; name++ {
		text += "    " + string(name) + ": &" + string(name) + " [" + strings.Repeat("*"+string(name-1)+", ", 9) + "]\n"
	}
	if _, err := Parse("test.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), "aliases expand to more than the limit") {
		t.Errorf("error = %v", err)
	}
}

func TestOtherWaysOfSavingGiveTheSameScenario(t *testing.T) {
	for _, text := range shipped(t)[:3] {
		want := marshalled(t, mustParse(t, text))
		asJSON, err := yaml.YAMLToJSON([]byte(want))
		if err != nil {
			t.Fatal(err)
		}
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		for way, saved := range map[string]string{
			"CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "BOM": "\ufeff" + text, "UTF-16": utf16,
			"JSON": string(asJSON), "markers": "---\n" + text + "---\n",
		} {
			if diff := cmp.Diff(want, marshalled(t, mustParse(t, saved))); diff != "" {
				t.Errorf("%s (-want +got):\n%s", way, diff)
			}
		}
	}
}

func TestMarshalRoundTrips(t *testing.T) {
	for _, text := range shipped(t) {
		original := mustParse(t, text)
		again := mustParse(t, marshalled(t, original))
		if diff := cmp.Diff(marshalled(t, original), marshalled(t, again)); diff != "" {
			t.Errorf("%s (-first +second):\n%s", original.Name, diff)
		}
		for name := range original.Variants {
			a, b := original.Case(name, ""), again.Case(name, "")
			if len(a.Steps) != len(b.Steps) || len(a.Install.Manifests) != len(b.Install.Manifests) || len(a.Install.Steps) != len(b.Install.Steps) {
				t.Errorf("%s lost or gained steps or manifests", a.ID)
			}
		}
	}
}

func TestVariantMergesValuesAndReplacesTheRest(t *testing.T) {
	s := mustParse(t, head+`
values: {server: {preferSpec: false, contentFile: false}}
install: {config: {compute: [{name: worker, replicas: 5}]}}
steps: [hold: render]
variants:
  inherits: {then: [resume: render], expect: [healthy]}
  changes:
    platforms: [gcp]
    values: {server: {preferSpec: true}}
    install: {config: {controlPlane: {replicas: 1}}}
    steps: []
    expect: [healthy]
`)
	if got := s.VariantNames(); !slices.Equal(got, []string{"inherits", "changes"}) {
		t.Errorf("variants are %v, not in the order of the file", got)
	}
	if c := s.Case("inherits", ""); c.Release != "4.10" || len(c.Steps) != 2 || c.Steps[1].Where() != "test.yaml:10" {
		t.Errorf("inherits has release %s and steps %+v", c.Release, c.Steps)
	}
	c := s.Case("changes", "")
	profile, _ := c.Profile()
	config, _ := c.InstallConfig()
	masters, workers := config.Replicas()
	if c.Platform != "gcp" || len(c.Steps) != 0 || !profile.Server.PreferSpec || profile.Server.ContentFile || masters != 1 || workers != 5 {
		t.Errorf("changes has platform %s, %d steps, %+v, %d masters and %d workers", c.Platform, len(c.Steps), profile.Server, masters, workers)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range shipped(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Parse("fuzz.yaml", []byte(text))
		if err != nil {
			if _, located := errors.AsType[Problems](err); !located {
				t.Fatalf("an error without a line: %v", err)
			}
			return
		}
		mustParse(t, marshalled(t, s))
	})
}
