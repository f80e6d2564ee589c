package check_test

import (
	"context"
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/mcosim/mcosim/harness/internal/command/check"
	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/component/model"
	"github.com/mcosim/mcosim/harness/internal/judge/diagnose"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/run"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mask"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/installer"
)

const (
	configName = "install-config.yaml"
	cluster    = "apiVersion: v1\nbaseDomain: example.com\nmetadata: {name: demo}\n"
	onAWS      = cluster + "platform: {aws: {region: us-east-2}}\n"
	proxy      = "proxy: {httpProxy: 'http://user:hunter2@proxy.example.com:3128'}\n"

	openshift   = "apiVersion: config.openshift.io/v1\n"
	mcfg        = "apiVersion: machineconfiguration.openshift.io/v1\n"
	featureGate = openshift + "kind: FeatureGate\nmetadata: {name: cluster}\nspec: {featureSet: LatencySensitive}\n"
	performance = "apiVersion: performance.openshift.io/v2\nkind: PerformanceProfile\nmetadata: {name: fast}\n"
	namespace   = "apiVersion: v1\nkind: Namespace\nmetadata: {name: mine}\n"
	masterMC    = mcfg + "kind: MachineConfig\nmetadata: {name: 50-mine, labels: {machineconfiguration.openshift.io/role: master}}\n"
	workerMC    = mcfg + "kind: MachineConfig\nmetadata: {name: 50-ours, labels: {machineconfiguration.openshift.io/role: worker}}\n"
)

func maxPods(pool string) string {
	return mcfg + "kind: KubeletConfig\nmetadata: {name: pods}\nspec:\n  kubeletConfig: {maxPods: 500}\n" +
		"  machineConfigPoolSelector: {matchLabels: {pools.operator.machineconfiguration.openshift.io/" + pool + ": ''}}\n"
}

type files map[string]string

// enter writes the files and makes their folder the current one.
func (f files) enter(t testing.TB) {
	t.Helper()
	tree := fstest.MapFS{}
	for name, text := range f {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", tree); err != nil {
		t.Fatal(err)
	}
}

// builtController describes the build behind a test's own runner.
type builtController struct{ model.Controller }

func (builtController) Describe() component.Description {
	return component.Description{Build: "a stand-in", Owns: []string{"render.producers"}}
}

func judge(t testing.TB, name string, runner check.Runner) (*check.Report, error) {
	t.Helper()
	install, err := check.Load(".")
	if err != nil {
		return nil, err
	}
	components := model.Set()
	if runner != nil {
		components.Controller = builtController{}
	} else {
		runner = func(ctx context.Context, plan run.Plan) (*record.Record, error) {
			return run.Run(ctx, plan, run.InMemory())
		}
	}
	return check.Check(t.Context(), install, must.Get(release.Load(name)), components, runner)
}

// generated is what `openshift-install create manifests` leaves.
func generated(name, config string) files {
	c := must.Get(installer.ParseConfig(manifest.File{Data: []byte(config)}))
	all := files{}
	for _, file := range must.Get(installer.Files(must.Get(installer.Generate(must.Get(release.Load(name)), c, nil)).Bootstrap)) {
		if !strings.HasPrefix(file.Name, "tls/") && !strings.HasPrefix(file.Name, "payload/") {
			all[file.Name] = string(file.Data)
		}
	}
	return all
}

func (f files) edited(name, from, to string) files {
	f[name] = strings.Replace(f[name], from, to, 1)
	return f
}

func TestVerdicts(t *testing.T) {
	const proxyFile = "manifests/cluster-proxy-01-config.yaml"
	for name, test := range map[string]struct {
		release string
		files   files
		verdict result.Verdict
		// input is that of the first cause; advice and notModelled are parts of their lists.
		input, stopsIn, advice, notModelled string
	}{
		"a plain install":        {release: "4.20", files: files{configName: onAWS + proxy}, verdict: result.Match},
		"a generated directory":  {release: "4.16", files: generated("4.16", onAWS+proxy), verdict: result.Match},
		"a change for workers":   {release: "4.9", files: files{"k.yaml": maxPods("worker")}, verdict: result.Match},
		"a kind with no bearing": {release: "4.9", files: files{"n.yaml": namespace}, verdict: result.Match},
		"a FeatureGate": {
			release: "4.6", files: files{configName: onAWS, "manifests/gate.yaml": featureGate}, verdict: result.Drift,
			input: "FeatureGate/cluster spec.featureSet (manifests/gate.yaml)", stopsIn: "4.9", advice: "Leave FeatureGate/cluster (manifests/gate.yaml) out",
		},
		"one input behind another": {
			release: "4.6", files: files{"k.yaml": maxPods("master"), "gate.yaml": featureGate}, verdict: result.Drift,
			stopsIn: "4.10", advice: "Leave KubeletConfig/pods (k.yaml) out",
		},
		"noProxy on bare metal": {
			release: "4.3", files: files{configName: cluster + proxy + "platform: {baremetal: {apiVIP: 10.0.0.5, ingressVIP: 10.0.0.7}}"}, verdict: result.Drift,
			input: "Proxy/cluster status.noProxy (install-config.yaml)", stopsIn: "4.4", advice: "Add 169.254.169.254 to proxy.noProxy",
		},
		"a Proxy edited by hand": {
			release: "4.18", files: generated("4.18", onAWS+proxy).edited(proxyFile, ".svc,", ""), verdict: result.Drift,
			input: "Proxy/cluster status.noProxy (" + proxyFile + ")", advice: `set status.noProxy to ".cluster.local,.svc,`,
		},
		"a name used twice": {
			release: "4.14", files: files{"a.yaml": masterMC + "spec: {kernelArguments: [a]}", "b.yaml": masterMC + "spec: {kernelArguments: [b]}"},
			verdict: result.Drift, advice: "Remove or rename MachineConfig/50-mine (b.yaml)",
		},
		"a trust bundle in the wrong file": {
			release: "4.20", files: files{"ca.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: openshift-config, name: user-ca-bundle}, data: {ca-bundle.crt: '-----BEGIN CERTIFICATE-----'}}"},
			verdict: result.Drift, advice: "to manifests/user-ca-bundle-config.yaml", notModelled: "no valid certificate",
		},
		"a PerformanceProfile": {release: "4.20", files: files{"p.yaml": performance}, verdict: result.Unknown, notModelled: "PerformanceProfile/fast (p.yaml)"},
		"drift anyway": {
			release: "4.8", files: files{"p.yaml": performance, "gate.yaml": featureGate}, verdict: result.Drift,
			stopsIn: "4.9", advice: "FeatureGate", notModelled: "PerformanceProfile",
		},
		"a misspelt kind":  {release: "4.9", files: files{"k.yaml": mcfg + "kind: KubeletConfg"}, verdict: result.Unknown, notModelled: "KubeletConfg"},
		"a wrong group":    {release: "4.9", files: files{"k.yaml": "{apiVersion: v1, kind: KubeletConfig}"}, verdict: result.Unknown, notModelled: "KubeletConfig"},
		"another platform": {release: "4.20", files: files{configName: cluster + "platform: {ovirt: {}}"}, verdict: result.Unknown, notModelled: "platform ovirt"},
		"an unread field":  {release: "4.20", files: files{configName: onAWS + "arbiter: {replicas: 1}"}, verdict: result.Unknown, notModelled: "arbiter"},
		"a Proxy alone": {
			release: "4.20", files: files{proxyFile: generated("4.20", onAWS+proxy)[proxyFile]}, verdict: result.Unknown, notModelled: "without the install-config",
		},
		"a cluster that cannot render": {
			release: "4.20", files: files{proxyFile: openshift + "kind: Proxy\nmetadata: {name: cluster}\nspec: {trustedCA: {name: absent}}"},
			verdict: result.Unknown, notModelled: `"absent" not found`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			test.files.enter(t)
			r, err := judge(t, test.release, nil)
			if err != nil {
				t.Fatal(err)
			}
			data := must.Get(json.Marshal(mask.Strings(r)))
			if r.Verdict != test.verdict || r.StopsIn != test.stopsIn || (len(r.Causes) > 0) != (test.verdict == result.Drift) ||
				!holds(r.Workaround, test.advice) || !holds(r.NotModelled, test.notModelled) || strings.Contains(string(data), "hunter2") {
				t.Fatalf("got %s", data)
			}
			if test.input != "" && diagnose.DescribeInput(*r.Causes[0].Input) != test.input {
				t.Errorf("the input is %+v, want %s", r.Causes[0].Input, test.input)
			}
		})
	}
}

// holds reports whether part is in one of the lines, or both are empty.
func holds(lines []string, part string) bool {
	return (len(lines) == 0) == (part == "") && strings.Contains(strings.Join(lines, "\n"), part)
}

func TestWhatBootstrapRefusesIsBadInput(t *testing.T) {
	files{"openshift/bad.yaml": masterMC + "spec: {config: {ignition: {version: 9.9.9}}}"}.enter(t)
	if _, err := judge(t, "4.12", nil); exit.CodeOf(err) != exit.BadInput || !strings.Contains(err.Error(), "openshift/bad.yaml: MachineConfig 50-mine") {
		t.Errorf("got %v", err)
	}
}

func TestTheVerdictComesFromTheGivenController(t *testing.T) {
	files{"gate.yaml": featureGate}.enter(t)
	// It stands in for a build whose bootstrap reads what the release's does not.
	patched := func(ctx context.Context, plan run.Plan) (*record.Record, error) {
		plan.Profile = must.Get(release.Load("4.8", json.RawMessage(`{"render": {"producers": {"featureGate": {"runs": "`+release.RunsOnBoth+`"}}}}`)))
		return run.Run(ctx, plan, run.InMemory())
	}
	if r, err := judge(t, "4.8", patched); err != nil || r.Verdict != result.Match || r.Subject != "mco" {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestPrint(t *testing.T) {
	files{
		configName:            onAWS,
		"manifests/a.yaml":    namespace,
		"manifests/b.yaml":    "{apiVersion: config.openshift.io/v1, kind: Widget, metadata: {name: w}}",
		"openshift/both.yaml": workerMC + "---\n" + masterMC + "spec: {kernelArguments: [b]}",
	}.enter(t)
	r := must.Get(judge(t, "4.20", nil))
	var out strings.Builder
	if err := r.Print(&out, false); err != nil || r.Verdict.Code() != exit.Finding {
		t.Fatalf("error %v, exit code %d", err, r.Verdict.Code())
	}
	const want = `drift on 4.20, platform aws: the masters boot with a config that the cluster never renders.
  - bootstrap  rendered-master-HASH
  + cluster    rendered-master-HASH
  kernelArguments  content differs
    - b
    MachineConfig  50-mine
    input          MachineConfig/50-mine spec.kernelArguments (openshift/both.yaml)

  stops in      not fixed in the newest release that mcosim knows
  workaround    Give MachineConfig/50-mine (openshift/both.yaml) a file of its own: cluster-bootstrap creates only a file's first document.
  not modelled  Widget/w (manifests/b.yaml): mcosim does not know this kind in "config.openshift.io/v1", nor what reads it
  left out      MachineConfig/50-mine (openshift/both.yaml): cluster-bootstrap creates only the first document of a file
  ignored       Namespace/mine (manifests/a.yaml): no bearing on MachineConfigs
  judged by     mcosim's model, whose hashes are not a real cluster's; --mco asks a real build
`
	if diff := cmp.Diff(want, regexp.MustCompile(`[0-9a-f]{32}`).ReplaceAllString(out.String(), "HASH")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// BenchmarkCheck is a slow case: nine releases lie between the drift and its end.
func BenchmarkCheck(b *testing.B) {
	files{"k.yaml": strings.Replace(maxPods("required-for-upgrade"), "pools.", "", 1)}.enter(b)
	for b.Loop() {
		must.Get(judge(b, "4.1", nil))
	}
}
