package render

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/release"
)

func TestWhatOldLibrariesWriteOtherwiseIsInDoubt(t *testing.T) {
	const (
		raid      = `{ignition: {version: 3.1.0}, storage: {raid: [{name: a, level: raid1}]}}`
		clevis    = `{ignition: {version: 3.2.0}, storage: {luks: [{name: a, device: /dev/a, clevis: {}}]}}`
		tpm       = `{ignition: {version: 3.2.0}, storage: {luks: [{name: a, device: /dev/a, clevis: {tpm2: true}}]}}`
		separator = `{ignition: {version: 3.1.0}, systemd: {units: [{name: a.service, contents: "# a\u2028b"}]}}`
	)
	for _, test := range []struct{ release, config, want string }{
		{"4.6", raid, "no devices"},
		{"4.12", clevis, "empty clevis"},
		{"4.12", tpm, ""},
		{"4.20", clevis, ""},
		{"4.6", separator, "line separator"},
		{"4.12", separator, ""},
	} {
		file := filepath.Join(t.TempDir(), "config.yaml")
		must.Do(t, os.WriteFile(file, []byte(`{apiVersion: machineconfiguration.openshift.io/v1, kind: MachineConfig,
  metadata: {name: 00-worker, labels: {machineconfiguration.openshift.io/role: worker}}, spec: {config: `+test.config+`}}`), 0o600))
		result, err := Files(Request{Profile: must.Get(release.Load(test.release)), Pool: "worker", OSImage: "os", ExtensionsImage: "extensions"}, file)
		must.Do(t, err)
		if got := strings.Join(result.Doubts, "; "); !strings.Contains(got, test.want) || (got == "") != (test.want == "") {
			t.Errorf("%s in %s: got the doubts %q, want %q", test.config, test.release, got, test.want)
		}
	}
}
