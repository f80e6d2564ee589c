package evidence

import (
	"encoding/json"
	"fmt"
	"html"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/must"
)

const (
	klog    = "E0101 00:00:00.000000    2001 writer.go:135] "
	config  = "rendered-worker-cnf-0123456789abcdef0123456789abcdef"
	planted = "Pl4nted"
)

func jsonOf(value any) string { return string(must.Get(json.Marshal(value))) }

func eachLine(text string, change func(string) string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = change(line)
	}
	return strings.Join(lines, "\n")
}

func prefixed(prefix string) func(string) string {
	return func(text string) string { return eachLine(text, func(line string) string { return prefix + line }) }
}

// wrappings are the ways in which text reaches a bug report with its lines whole.
var wrappings = map[string]func(string) string{
	"bare": func(text string) string { return text },
	"CRLF": func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
	"a fence": func(text string) string {
		return "It broke: see " + planted + "\n```console\n" + text + "\n```\npassword: \"" + planted + "\""
	},
	"a quote":     prefixed("> "),
	"timestamps":  prefixed("2021-01-01T00:00:00.000000000Z "),
	"the runtime": prefixed("2021-01-01T00:00:00.000000000+00:00 stderr F "),
	"pods":        prefixed("[pod/machine-config-daemon-x/machine-config-daemon] "),
	"a web page":  func(text string) string { return strings.ReplaceAll(text, " ", "\u00a0") },
	"colors":      func(text string) string { return "\x1b[31m" + text + "\x1b[0m" },
	"Latin-1":     func(text string) string { return "\xe9\n\n" + text },
	"JSON":        func(text string) string { return jsonOf(map[string]string{"body": text, "token": planted}) },
	"JSON twice":  func(text string) string { return jsonOf(jsonOf(text)) },
	"JSON lines": func(text string) string {
		return eachLine(text, func(line string) string { return jsonOf(map[string]string{"log": line + "\n", "token": planted}) })
	},
}

func hardWrapped(text string, width int) string {
	var lines []string
	for line := range slices.Chunk([]byte(text), width) {
		lines = append(lines, string(line))
	}
	return strings.Join(lines, "\n")
}

func pasted(t *testing.T, text string) []Report {
	t.Helper()
	c := newCollector()
	must.Do(t, c.readNamed("paste", strings.NewReader(text)))
	return c.finish().Reports
}

// digest has a line for each report, with the fields that are set.
func digest(reports []Report) string {
	var lines []string
	for _, r := range reports {
		lines = append(lines, strings.Join(strings.Fields(strings.Join([]string{string(r.Fault), r.Node, r.Pool, r.Config, r.Path, r.Arg}, " ")), " "))
	}
	return strings.Join(lines, "\n")
}

func TestEveryWordingIsFoundInEveryWrapping(t *testing.T) {
	values := strings.NewReplacer("<config>", config, "<other>", config, "<pool>", "infra", "<node>", "n-1.example.com", "<release>", "4.12.9",
		"<path>", "/etc/a.conf", "<want>", "a/os@sha256:ab", "<got>", "a/os:1", "<args>", "a=1 b", "<arg>", "a=1", "<_>", "word")
	for _, w := range wordings() {
		if w.fault == "" {
			continue
		}
		said := values.Replace(w.text)
		for name, wrap := range wrappings {
			if got := pasted(t, wrap(klog+said+"\n"+planted)); len(got) != 1 || got[0].Fault != w.fault || got[0].Text != said || got[0].Node != "" && got[0].Node != "n-1.example.com" {
				t.Errorf("%q in %s: got %+v", said, name, got)
			}
		}
	}
}

func TestAMessageMayBeBrokenAnywhere(t *testing.T) {
	missing := `machineconfig.machineconfiguration.openshift.io "` + config + `" not found`
	edited := "unexpected on-disk state validating against " + config + `: content mismatch for file "/etc/a.conf"`
	nodes := fmt.Sprintf("Node a-0 is reporting: %q, Node b-0 is reporting: %q, Node c-0 is reporting: %q", missing, "exit status 1", edited)
	operator := fmt.Sprintf("Failed to resync 4.7.0 because: pool worker-cnf has not progressed to latest configuration: "+
		"pool is degraded because nodes fail with %q: %q, retrying", "3 nodes are reporting degraded status on sync", nodes)
	want := "missing config a-0 worker-cnf " + config + "\nunknown reason b-0 worker-cnf\nfile content c-0 worker-cnf " + config + " /etc/a.conf"
	texts := []string{
		operator, strings.ReplaceAll(operator, " ", "\n    "), "level=error msg=" + strconv.Quote(operator), html.EscapeString(operator),
		"status:\n" + string(must.Get(manifest.YAML([]map[string]string{{"message": operator}}))),
		"| Degraded | `" + operator + "` | " + planted + " |",
		document("config.openshift.io/v1", "ClusterOperator", "machine-config", fmt.Sprintf("status: {conditions: [{message: %q}]}", operator)),
	}
	for width := 40; width <= 200; width++ {
		texts = append(texts, hardWrapped(operator, width))
	}
	for _, text := range texts {
		if got := pasted(t, text); digest(got) != want || got[0].Text != missing || got[2].Text != edited {
			t.Errorf("got %s\n%+v\nfrom %s", digest(got), got, text)
		}
	}
}

func TestPastes(t *testing.T) {
	const (
		reason   = "machineconfiguration.openshift.io/reason:"
		degraded = "Marking Degraded due to: "
		other    = "I0101 00:00:00.000000    7002 daemon.go:1] "
		journal  = "Jan 01 00:00:00 %s machine-config-daemon[7]: " + klog + degraded + "%s\n"
	)
	for name, test := range map[string]struct{ text, want string }{
		"described nodes": {
			"Name:  a\nAnnotations:  " + reason + " exit status 1\n              b: c\nName:  b\nAnnotations:  " + reason + " \n              b: c\n" +
				"Name:  c\nAnnotations:  " + reason + "\n                failed to drain node\nTaints: <none>\n",
			"unknown reason a\nupdate failure c",
		},
		"interleaved daemons": {
			klog + "Starting to manage node: a\n" + other + "Starting to manage node: b\n" + klog + degraded + "failed to update OS\n" + other + degraded + "No key 'x' found",
			"update failure a\nmissing arguments b x",
		},
		"a journal":             {fmt.Sprintf(journal+journal, "a", "exit status 1", "b", "exit status 2"), "unknown reason a\nunknown reason b"},
		"a journal in JSON":     {jsonOf(map[string]string{"MESSAGE": degraded + "exit status 1", "_HOSTNAME": "a"}), "unknown reason a"},
		"lines run together":    {klog + degraded + "exit status 1 " + other + `could not stat file "/a"`, "unknown reason\nfile missing /a"},
		"two files in a reason": {`Node a is reporting: "[content mismatch for file \"/a\", content mismatch for file \"/b\"]"`, "file content a /a\nfile content a /b"},
		"a message after a diff": {
			"content mismatch for file /a (-want +got):\n- \tfailed to drain node\n  Message: Node b is reporting: \"x\"", "file content /a\nunknown reason b",
		},
		"a source that is gone":    {`Failed to render configuration for pool infra: machineconfig.machineconfiguration.openshift.io "50-a" not found`, "render failure infra"},
		"the controller's config":  {`Failed to render configuration for pool infra: "rendered-infra-a" not found`, "render failure infra"},
		"a node that cannot parse": {degraded + "parsing Ignition config failed: unknown version", "update failure"},
		"pools": {
			"NAME CONFIG UPDATED UPDATING DEGRADED\nmaster False True True 3 0 0 3 5m\nworker rendered-worker-a True False False 2 2 2 0 5m\n" +
				"infra rendered-infra-a False True True 2 1 1 1 5m\nedge False False True 0 0 0 0 5m",
			"unfinished install master\nstuck pool infra\nstuck pool edge",
		},
		"pools in Markdown": {"| NAME | CONFIG |\n|---|---|\n| master | | False | True | True | 3 | 0 | 0 | 3 | 5m |", "unfinished install master"},
		"operators":         {"dns        False True True 5m\nmachine-config   4.9.1   True False True 5m\nnetwork 4.9.1 True False False 5m", "operator failure"},
		"nodes": {
			"NAME STATUS ROLES AGE\na Ready master 5m v1.2\nb Ready,SchedulingDisabled master,worker 5m v1.2\nc NotReady <none> 5m v1.2", "unavailable node b\nunavailable node c",
		},
		"a healthy table": {"machine-config 4.9.1 True False False 5m", ""},
		"prose":           {"help: it broke: again\n\t- {", ""},
	} {
		if got := digest(pasted(t, test.text)); got != test.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, test.want)
		}
	}
}

func TestAFilesLinesAreOnlyInTheDiff(t *testing.T) {
	const common = "[Unit]\n\nExecStart=echo failed to drain node " + planted + "\nA=b\nC=d\n"
	log := klog + `content mismatch for file "/a" (-want +got):` + "\n" + cmp.Diff([]byte(common+"\nwanted\n"), []byte(common+"\n"+planted+"\n")) +
		klog + `content mismatch for file /b: {"auth":"` + planted + "\n" +
		klog + "Failed to render configuration for pool a: parsing Ignition config spec v3 failed Report: " + planted + "\n" +
		`Node a is reporting: "cut sh` + "\n" + `A="` + planted + `"`
	for name, wrap := range wrappings {
		got := pasted(t, wrap(log))
		if len(got) != 4 || !strings.Contains(got[0].Diff, "\n-wanted\n+"+planted) {
			t.Fatalf("%s: got %+v", name, got)
		}
		got[0].Diff = ""
		if all := fmt.Sprintf("%+v", got); strings.Contains(all, planted) {
			t.Errorf("%s: got %s", name, all)
		}
	}
}

func TestTheReleaseInAMessage(t *testing.T) {
	for text, want := range map[string]string{
		"Failed to resync 4.7.0-0.okd-2021-01-01-000000 because: x":           "4.7",
		"Cluster not available for [{operator 4.11.2}]: x":                    "4.11",
		"machine-config 4.9.1 True True True 5m Unable to apply 4.10.3: x":    "4.10",
		"machine-config 4.9.1 True False True 5m":                             "4.9",
		klog + "Version: v4.12.0-202301010000.p0 (abc)\nfailed to drain node": "4.12",
		"Cluster not available for 4.1\n2.9":                                  "",
	} {
		if got := must.Get(Read(save(t, []byte(text)))).Release(); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestTheDaemonsDiffReadsBack(t *testing.T) {
	spec := func(ignition, image string, arguments ...string) mcfgv1.MachineConfigSpec {
		s := mcfgv1.MachineConfigSpec{OSImageURL: image, KernelArguments: arguments, FIPS: len(arguments) == 0}
		s.Config.Raw = []byte(`{"ignition":{"version":"3.5.0"}` + ignition + `}`)
		return s
	}
	files := func(contents string) string {
		return `,"storage":{"files":[` + strings.Repeat(`{"contents":{"source":"data:,`+contents+`"},"path":"/etc/a"},`, 5) + `{}]}`
	}
	for name, test := range map[string]struct {
		first, second mcfgv1.MachineConfigSpec
		ignition      bool
	}{
		"against the stub": {spec("", "os", "a", `b="c"`), spec(files("a"), "os", "a", "d"), false},
		"no arguments":     {spec("", "os:1"), spec(files("a"), "os:2", "a", "b"), false},
		"other files":      {spec(files("a"), "os", "a"), spec(files("b"), "os", "b"), true},
	} {
		found, err := Read(save(t, []byte("Bootstrap generated MC a vs In-cluster generated MC b diffs:\nRaw diff: \n"+cmp.Diff(test.first, test.second))))
		must.Do(t, err)
		test.first.Config.Raw, test.second.Config.Raw = nil, nil
		want := Diff{"a", "b", [2]mcfgv1.MachineConfigSpec{test.first, test.second}, test.ignition}
		if other := cmp.Diff([]Diff{want}, found.Diffs); other != "" {
			t.Errorf("%s (-want +got):\n%s", name, other)
		}
	}
}
