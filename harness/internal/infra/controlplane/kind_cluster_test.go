package controlplane

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"sigs.k8s.io/kind/pkg/apis/config/defaults"
)

func TestTheStockImageIsRefusedOnCgroupV1(t *testing.T) {
	v1, v2 := t.TempDir(), t.TempDir()
	if err := os.CopyFS(v1, fstest.MapFS{"memory/tasks": {}}); err != nil {
		t.Fatal(err)
	}
	if err := checkCgroups(defaults.Image, v1); err == nil || !strings.Contains(err.Error(), "cgroup v1") {
		t.Errorf("got %v", err)
	}
	if checkCgroups(defaults.Image, v2) != nil || checkCgroups("localhost/kind-node:local", v1) != nil {
		t.Error("cgroup v2, or another image, is refused")
	}
}
