package artifacts

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
)

func withNode(name string) *record.Record {
	return &record.Record{
		Timeline: []record.Entry{
			{At: 90 * time.Second, Actor: name, Type: record.Log, Message: "In bootstrap mode"},
			{At: 95 * time.Second, Actor: "render", Type: record.Log, Message: "two\nlines"},
		},
		Final: record.State{Objects: mco.Objects{&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}}, Machines: []record.Machine{{Name: name}}},
	}
}

func TestWriteReplacesAnEarlierRecord(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"old", "../new"} {
		if err := Write(dir, withNode(name)); err != nil {
			t.Fatal(err)
		}
	}
	const pods = "namespaces/openshift-machine-config-operator/pods/"
	for name, want := range map[string]string{
		"cluster-scoped-resources/core/nodes/_._new.yaml": "kind: Node\n",
		"timeline.txt": "00:01:30.000  ../new",
		pods + "machine-config-daemon-_._new/machine-config-daemon/machine-config-daemon/logs/current.log":      "In bootstrap mode\n",
		pods + "machine-config-controller/machine-config-controller/machine-config-controller/logs/current.log": `00:01:35.000 two\nlines`,
	} {
		if got, err := os.ReadFile(filepath.Join(dir, name)); !strings.Contains(string(got), want) {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
		}
	}
	if nodes, _ := os.ReadDir(filepath.Join(dir, "cluster-scoped-resources/core/nodes")); len(nodes) != 1 {
		t.Errorf("got nodes %v, want the new one alone", nodes)
	}
}

func TestWriteLeavesARealMustGatherAlone(t *testing.T) {
	dir := t.TempDir()
	theirs := filepath.Join(dir, namespaces, "default")
	if err := os.MkdirAll(theirs, 0o700); err != nil {
		t.Fatal(err)
	}
	err := Write(dir, withNode("a"))
	if _, statErr := os.Stat(theirs); exit.CodeOf(err) != exit.BadInput || statErr != nil {
		t.Errorf("got %v and %v, want bad input and no change", err, statErr)
	}
}
