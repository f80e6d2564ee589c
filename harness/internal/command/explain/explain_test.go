package explain

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/exit"
)

type files map[string]string

const (
	configs  = "gather/cluster-scoped-resources/machineconfiguration.openshift.io/machineconfigs/"
	nodeFile = "gather/machine_config_ondisk/master-0/mcs-machine-config-content.json"
	notFound = `machineconfig.machineconfiguration.openshift.io "rendered-master-b" not found`
)

func config(name, contents string) string {
	return fmt.Sprintf(`{"apiVersion":"machineconfiguration.openshift.io/v1","kind":"MachineConfig","metadata":{"name":%q},
		"spec":{"osImageURL":"os","kernelArguments":["demo"],"config":{"storage":{"files":[{"path":"/etc/mco/proxy.env","contents":%s}]}}}}`, name, contents)
}

var (
	served   = config("rendered-master-b", `{"source":"data:,NO_PROXY=a,b"}`)
	rendered = config("rendered-master-c", `{"source":"data:,NO_PROXY=.svc,a,b"}`)
	redacted = config("rendered-master-c", `{"_REDACTED":"gone","length":3}`)
)

// gather is a must-gather with one master. The pool has reached the config in status.
func gather(status, current, state, reason, log string, more files) files {
	all := files{
		configs + "rendered-master-c.yaml": rendered,
		configs + "00-master.yaml":         config("00-master", `{}`),
		configs + "../machineconfigpools/master.yaml": fmt.Sprintf(`{apiVersion: machineconfiguration.openshift.io/v1, kind: MachineConfigPool, metadata: {name: master},
  spec: {configuration: {name: rendered-master-c, source: [{name: 00-master}]}}, status: {configuration: {name: %q}}}`, status),
		configs + "../../core/nodes/master-0.yaml": fmt.Sprintf(`{apiVersion: v1, kind: Node, metadata: {name: master-0, annotations: {%[1]scurrentConfig: %[2]s,
  %[1]sdesiredConfig: rendered-master-c, %[1]sstate: %[3]s, %[1]sreason: %[4]q}}}`, "machineconfiguration.openshift.io/", current, state, reason),
		"gather/namespaces/openshift-machine-config-operator/pods/machine-config-daemon-x/machine-config-daemon/machine-config-daemon/logs/current.log": log,
	}
	for name, text := range more {
		all[name] = text
	}
	return all
}

func installDrift(more files) files {
	return gather("", "rendered-master-b", "Degraded", notFound, "", more)
}

func degraded(reason, log string) files {
	return gather("rendered-master-c", "rendered-master-c", "Degraded", reason, log, nil)
}

// explain saves the files, and names each of the top level.
func explain(t *testing.T, all files) (*Explanation, error) {
	t.Chdir(t.TempDir())
	for name, text := range all {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Clean(name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	paths, _ := filepath.Glob("*")
	anywhere := func(string) bool { return true }
	reasons := []scenario.Pattern{"not found"}
	return Paths(paths, []Signature{
		{Scenario: "proxy", Drifts: []scenario.DriftCheck{{Diff: `\+NO_PROXY: \.svc`, Input: "Proxy/cluster"}}, Reasons: reasons, In: anywhere},
		{Scenario: "other-lines", Drifts: []scenario.DriftCheck{{Diff: `169\.254`, Input: "Proxy/cluster"}}, Reasons: reasons, In: anywhere},
		{Scenario: "gate", Drifts: []scenario.DriftCheck{{Input: "FeatureGate/cluster"}}, Reasons: reasons, In: anywhere},
		{Scenario: "kargs", Reasons: []scenario.Pattern{"exit status 1"}, Logs: []scenario.Pattern{"delete=demo"}, In: anywhere},
	})
}

func digest(e *Explanation) string {
	parts := []string{string(e.Verdict)}
	for _, finding := range e.Findings {
		parts = append(parts, string(finding.Kind))
	}
	for _, cause := range e.Causes {
		parts = append(parts, strings.TrimSpace(fmt.Sprintf("%s %s %s", cause.Path, cause.Change, cause.MachineConfig)))
	}
	return strings.Join(append(parts, e.Scenarios...), "; ")
}

func TestVerdicts(t *testing.T) {
	const (
		traced       = "drift; install drift; /etc/mco/proxy.env content 00-master; proxy"
		fromNode     = "/etc/mcs-machine-config-content.json from node master-0"
		fromCluster  = "oc get machineconfig rendered-master-c"
		unvalidated  = "unexpected on-disk state validating against rendered-master-c"
		typeAndName  = "apiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfig\nmetadata:\n  name: "
		first        = "E0101 00:00:00.0 1 a.go:1] "
		second       = "E0101 00:00:00.0 2 a.go:1] "
		withoutFiles = "\nspec:\n  config:\n    storage: {}\n"
	)
	for name, test := range map[string]struct {
		files        files
		want, needed string
	}{
		"two equal files":   {files{"a": served, "b": served}, "match; comparison", ""},
		"a renamed copy":    {files{"a": served, "b": strings.Replace(served, "master-b", "master-d", 1)}, "match; comparison", ""},
		"two files":         {files{"a": served, "b": rendered}, "drift; comparison; /etc/mco/proxy.env content; proxy", ""},
		"both in one file":  {files{"a": served + "\n" + rendered}, "drift; comparison; /etc/mco/proxy.env content; proxy", ""},
		"one file":          {files{"a": served}, "unknown; comparison", "oc get machineconfig"},
		"a redacted file":   {files{"a": served, "b": redacted}, "unknown; comparison", fromCluster},
		"a measured secret": {files{"a": served, "b": config("rendered-master-c", `{"source":"data:,57 bytes long"}`)}, "unknown; comparison", fromCluster},
		"the stub":          {files{"currentconfig": typeAndName + "rendered-master-b" + withoutFiles, "z": rendered}, "unknown; comparison", "from a master"},

		"install drift":           {installDrift(files{nodeFile: served}), traced, ""},
		"with the node file":      {installDrift(files{"node.json": served}), traced, ""},
		"without the node file":   {installDrift(nil), "unknown; install drift", fromNode},
		"another node's file":     {installDrift(files{nodeFile: strings.Replace(served, "master-b", "master-d", 1)}), "unknown; install drift", fromNode},
		"sanitised":               {installDrift(files{nodeFile: served, configs + "rendered-master-c.yaml": redacted}), "unknown; install drift", fromCluster},
		"cut short":               {installDrift(files{nodeFile: served, configs + "rendered-master-c.yaml": typeAndName + "rendered-master-c" + withoutFiles}), "unknown; install drift", fromCluster},
		"served by bootstrap":     {gather("rendered-master-c", "rendered-master-b", "Degraded", notFound, "In bootstrap mode\n", files{nodeFile: served}), traced, ""},
		"healthy":                 {gather("rendered-master-c", "rendered-master-c", "Done", "", "", nil), "match", ""},
		"healthy, but unreadable": {gather("rendered-master-c", "rendered-master-c", "Done", "", "", files{configs + "x.yaml": "{"}), "unknown", "must-gather"},
		"done, config unseen":     {gather("rendered-master-b", "rendered-master-b", "Done", "", "", nil), "unknown", "oc get machineconfig rendered-master-b"},

		"deleted":           {gather("rendered-master-b", "rendered-master-b", "Degraded", notFound, "In bootstrap mode\nValidated on-disk state\n", nil), "drift; deleted config", ""},
		"file edited":       {degraded(unvalidated+`: content mismatch for file "/etc/mco/proxy.env"`, ""), "drift; disk drift; /etc/mco/proxy.env content 00-master", ""},
		"mode in the log":   {degraded(unvalidated, `E0101 mode mismatch for file: "/etc/a"; expected: 0644`), "drift; disk drift; /etc/a mode", ""},
		"kargs lost":        {degraded(unvalidated+": Missing expected kernel arguments: [demo]", ""), "drift; kernel arguments; kernelArguments removed 00-master", ""},
		"kargs in a log":    {degraded("exit status 1", "Running rpm-ostree [kargs --delete=demo]\n"), "drift; kernel arguments; kernelArguments removed 00-master; kargs", ""},
		"two in one string": {degraded("rpm-ostree: No karg 'a=1 b=2' found", ""), "drift; kernel arguments; kernelArguments content", ""},
		"something else":    {degraded("failed to drain node", "Running rpm-ostree [kargs --delete=demo]\n"), "unknown; other failure", "poddisruptionbudgets"},

		"unknown text":          {files{"a": "help: it broke: again"}, "unknown", "oc get nodes"},
		"a message and its log": {files{"a": `Node a is reporting: "` + unvalidated + `"`, "b": first + "content mismatch for file /a"}, "drift; disk drift; /a content", ""},
		"another daemon's file": {files{"a": first + "content mismatch for file /a\n" + second + unvalidated}, "drift; disk drift; disk drift; /a content", "daemon's log"},
		"another daemon starts": {files{"a": first + "In bootstrap mode\n" + second + "Current config: x\n" + first + notFound}, "unknown; install drift", "from a master"},
		"a table and a message": {files{"a": notFound + "\n\nmaster rendered-master-b False True True 3 0 0 3 5m"}, "drift; deleted config; stuck pool", ""},
		"a pair and a message":  {files{"a": served, "b": served, "c": "failed to update OS"}, "unknown; comparison; other failure", "rpm-ostreed"},
		"health and a message": {
			gather("rendered-master-c", "rendered-master-c", "Done", "", "", files{"a": "Bootstrap failed to complete"}), "unknown; install failure", "gather bootstrap",
		},
		"unreconcilable": {
			gather("rendered-master-b", "rendered-master-b", "Unreconcilable", "", "", files{configs + "b.yaml": served}),
			"drift; unreconcilable; /etc/mco/proxy.env content 00-master", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			e, err := explain(t, test.files)
			if err != nil {
				t.Fatal(err)
			}
			needed := strings.Join(e.Needed, "\n")
			if got := digest(e); got != test.want || !strings.Contains(needed, test.needed) || test.needed == "" && needed != "" {
				t.Errorf("got %q, needing %q\nwant %q, needing %q", got, needed, test.want, test.needed)
			}
			if (len(e.Needed)+len(e.Next) == 0) != (e.Verdict == result.Match) {
				t.Errorf("the verdict is %s, and the next steps are %q and %q", e.Verdict, e.Needed, e.Next)
			}
			if data, _ := json.Marshal(e); strings.Contains(string(data), "null") {
				t.Errorf("a list is null: %s", data)
			}
		})
	}
}

func TestAMatchNeedsAClusterAtRest(t *testing.T) {
	const (
		pool   = configs + "../machineconfigpools/master.yaml"
		master = configs + "../../core/nodes/master-0.yaml"
		worker = configs + "../../core/nodes/worker-0.yaml"
	)
	healthy := gather("rendered-master-c", "rendered-master-c", "Done", "", "", nil)
	edited := func(file, from, to string) files { return files{file: strings.Replace(healthy[file], from, to, 1)} }
	for want, changes := range map[string]files{
		"no master's Node":           {master: "", worker: strings.ReplaceAll(healthy[master], "master", "worker")},
		"is Working":                 edited(master, "Done", "Working"),
		"has yet to reach rendered-": edited(master, "desiredConfig: rendered-master-c", "desiredConfig: rendered-master-d"),
		"is cordoned":                edited(master, "metadata:", "spec: {unschedulable: true}, metadata:"),
		"is not Ready":               edited(master, "metadata:", "status: {conditions: [{type: Ready, status: Unknown}]}, metadata:"),
		"no report from its daemon":  {worker: "{apiVersion: v1, kind: Node, metadata: {name: worker-0}}"},
		"has 3 nodes":                edited(pool, "status: {", "status: {machineCount: 3, updatedMachineCount: 3, "),
		"pool master has yet to":     edited(pool, "status: {", "status: {machineCount: 1, "),
		"is NodeDegraded":            edited(pool, "status: {", "status: {conditions: [{type: NodeDegraded, status: 'True'}], "),
		"have no Node: w":            {"gather/namespaces/openshift-machine-api/machine.openshift.io/machines/w.yaml": "{apiVersion: machine.openshift.io/v1beta1, kind: Machine, metadata: {name: w}}"},
		"CI has removed":             {worker + ".redacted": "REDACTED"},
		"is cut short": {
			pool: "apiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfigPool\nmetadata: {name: master}\n" +
				"spec: {configuration: {name: rendered-master-c}}\nstatus:\n  conditions:\n  - message: 'Failed to ren",
		},
		"Available=False": {
			"co.yaml": "{apiVersion: config.openshift.io/v1, kind: ClusterOperator, metadata: {name: machine-config}, status: {conditions: [{type: Available, status: 'False'}]}}",
		},
	} {
		t.Run(want, func(t *testing.T) {
			e, err := explain(t, gather("rendered-master-c", "rendered-master-c", "Done", "", "", changes))
			if err != nil || e.Verdict != result.Unknown || !strings.Contains(strings.Join(e.NotModelled, "\n"), want) {
				t.Errorf("got %+v, %v", e, err)
			}
		})
	}
}

func TestWhatCIRemovedIsNamed(t *testing.T) {
	const file = configs + "rendered-master-c.yaml"
	for name, changes := range map[string]files{
		"renamed":  {file: "", file + ".redacted": "REDACTED", nodeFile: served},
		"filtered": {file: "This file contained potentially sensitive information and has been removed.\n", nodeFile: served},
	} {
		t.Run(name, func(t *testing.T) {
			e, err := explain(t, installDrift(changes))
			if err != nil || e.Verdict != result.Unknown || !strings.Contains(e.Notes[0], "CI has removed") || !strings.Contains(e.Needed[0], "gather-extra") {
				t.Fatalf("got %+v, %v", e, err)
			}
			changes["extra/machineconfigs.json"] = `{"kind":"List","items":[` + rendered + `]}`
			if e, err = explain(t, installDrift(changes)); err != nil || e.Verdict != result.Drift || len(e.NotModelled) > 0 {
				t.Errorf("with gather-extra: got %+v, %v", e, err)
			}
		})
	}
}

func TestText(t *testing.T) {
	e, err := explain(t, installDrift(files{nodeFile: served}))
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	if err := e.Text(&got, false); err != nil || e.Verdict.Code() != exit.Finding {
		t.Errorf("got %v and exit code %d", err, e.Verdict.Code())
	}
	want := `install drift: the cluster never rendered the config that these nodes were served
  pool    master
  nodes   master-0
  reason  ` + notFound + `
  - bootstrap  rendered-master-b
  + cluster    rendered-master-c

  /etc/mco/proxy.env  content differs
    + NO_PROXY: .svc
    MachineConfig  00-master
    input          Proxy/cluster status.noProxy

same as  proxy  (mcosim run NAME replays one)
verdict  drift
next     ` + cures[InstallDrift] + `
`
	if diff := cmp.Diff(want, got.String()); diff != "" {
		t.Error(diff)
	}
}

func TestALogAddsToANodesReason(t *testing.T) {
	e, err := explain(t, degraded("unexpected on-disk state validating against rendered-master-c", "content mismatch for file /a: text"))
	if err != nil || len(e.Findings) != 1 || fmt.Sprint(e.Findings[0].Nodes) != "[master-0]" || e.Causes[0].Path != "/a" {
		t.Errorf("got %+v, %v", e, err)
	}
}

func TestThreeConfigsAreAmbiguous(t *testing.T) {
	if _, err := explain(t, files{"a": served, "b": rendered, "c": served}); exit.CodeOf(err) != exit.BadInput {
		t.Errorf("got %v, want bad input", err)
	}
}
