package machine

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mcosim/mcosim/internal/release"
)

func rulesOf(t *testing.T, name string) release.Reconcilable {
	t.Helper()
	profile, err := release.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return profile.Render.Reconcilable
}

func verdict(err error) string {
	if err == nil {
		return "ok"
	}
	return err.Error()
}

// The vectors hold what the real daemon answered.
func TestVectors(t *testing.T) {
	data, err := os.ReadFile("testdata/reconcilable.json")
	if err != nil {
		t.Fatal(err)
	}
	var vectors []struct {
		Name, Release, Want string
		HostFIPS            bool
		Old, New            mcfgv1.MachineConfigSpec
		Diff                struct {
			Changes
			OSUpdate bool
		}
	}
	if err := json.Unmarshal(data, &vectors); err != nil || len(vectors) == 0 {
		t.Fatalf("read %d vectors: %v", len(vectors), err)
	}
	for _, v := range vectors {
		t.Run(v.Release+"/"+v.Name, func(t *testing.T) {
			from := &mcfgv1.MachineConfig{ObjectMeta: metav1.ObjectMeta{Name: "rendered-old"}, Spec: v.Old}
			to := &mcfgv1.MachineConfig{ObjectMeta: metav1.ObjectMeta{Name: "rendered-new"}, Spec: v.New}
			got := verdict(CheckReconcilable(rulesOf(t, v.Release), from, to, v.HostFIPS))
			// Only the wording around a parse error varies by release.
			if cause := "unknown version"; got != v.Want && (!strings.Contains(got, cause) || !strings.Contains(v.Want, cause)) {
				t.Fatalf("got  %s\nwant %s", got, v.Want)
			}
			if v.Want != "ok" {
				return
			}
			from.Spec.FIPS = v.HostFIPS
			v.Diff.OS = v.Diff.OSUpdate
			if changes, err := Diff(from, to); err != nil || changes != v.Diff.Changes {
				t.Errorf("Diff = %+v, %v; want %+v", changes, err, v.Diff.Changes)
			}
		})
	}
}

func TestErasWithoutVectors(t *testing.T) {
	const (
		spec2 = `{"config":{"ignition":{"version":"2.2.0"}}}`
		core  = `{"config":{"ignition":{"version":"2.2.0"},"passwd":{"users":[{"name":"core","sshAuthorizedKeys":["k"]}]}}}`
		fips  = `{"fips":true,"config":{"ignition":{"version":"2.2.0"}}}`
	)
	for _, test := range []struct{ release, from, to, want string }{
		{"4.2", spec2, fips, "ok"},
		{"4.3", spec2, fips, "flag. Refusing"},
		{"4.2", spec2, `{"config":{"ignition":{"version":"2.1.0"}}}`, "version mismatch"},
		{"4.2", spec2, `{"config":{"ignition":{"version":"2.2.0"},"networkd":{"units":[{"name":"a.network"}]}}}`, "networkd section"},
		{"4.2", core, strings.ReplaceAll(core, "core", "admin"), "non-core user"},
		{"4.12", core, spec2, "core may not be deleted"},
		{"4.14", core, spec2, "ok"},
	} {
		var from, to mcfgv1.MachineConfig
		if json.Unmarshal([]byte(test.from), &from.Spec) != nil || json.Unmarshal([]byte(test.to), &to.Spec) != nil {
			t.Fatalf("bad case: %+v", test)
		}
		if got := verdict(CheckReconcilable(rulesOf(t, test.release), &from, &to, false)); !strings.Contains(got, test.want) {
			t.Errorf("%s: to %s: got %q, want %q", test.release, test.to, got, test.want)
		}
	}
}
