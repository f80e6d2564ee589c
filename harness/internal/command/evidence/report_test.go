package evidence

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/mcosim/mcosim/internal/must"
)

func TestReportsInAnyWrapping(t *testing.T) {
	const reason = `machineconfig.machineconfiguration.openshift.io "rendered-master-b" not found`
	pool := fmt.Sprintf("Node a is reporting: %q, Node b is reporting: %q", reason, reason)
	operator := fmt.Sprintf("pool master is not ready, retrying: %q", fmt.Sprintf("Failed to resync: %q", pool))
	both := []Report{{"a", reason}, {"b", reason}}
	for name, test := range map[string]struct {
		text string
		want []Report
	}{
		"a pool": {
			document("machineconfiguration.openshift.io/v1", "MachineConfigPool", "master", fmt.Sprintf("status: {conditions: [{message: %q}]}", pool)), both,
		},
		"the operator": {
			document("config.openshift.io/v1", "ClusterOperator", "machine-config", fmt.Sprintf("status: {conditions: [{message: %q}]}", operator)), both,
		},
		"a described pool":     {"Name: master\r\nStatus:\r\n    Message:  " + pool + "\r\n", both},
		"a described operator": {"    Message:  " + operator, both},
		"a web page":           {strings.ReplaceAll(pool, " ", "\u00a0"), both},
		"a folded message":     {strings.ReplaceAll(pool, " is ", "\n    is "), both},
		"described nodes": {
			"Name:  a\nAnnotations:  machineconfiguration.openshift.io/reason: " + reason + "\n    machineconfiguration.openshift.io/state: Degraded\n" +
				"Name:  c\nAnnotations:  machineconfiguration.openshift.io/reason: \n    machineconfiguration.openshift.io/state: Done\n" +
				"Name:  b\nAnnotations:  machineconfiguration.openshift.io/reason:\n      " + reason + "\nTaints: <none>\n",
			both,
		},
		"a log":         {"I0101 a: b\nE0101 00:00:00.0 1 writer.go:135] Marking Degraded due to: " + reason + "\n", []Report{{"", reason}}},
		"a gzipped log": {string(gzipOf(t, []byte("Marking Degraded due to: "+reason))), []Report{{"", reason}}},
		"the reason":    {reason, []Report{{"", reason}}},
	} {
		found, err := Read(save(t, []byte(test.text)))
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if diff := cmp.Diff(test.want, found.Reports); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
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
