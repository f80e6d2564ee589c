package mask

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
)

func withFile(path string, mode int, contents string) string {
	return fmt.Sprintf(`{"ignition":{"version":"3.2.0"},"storage":{"files":[{"path":%q,"mode":%d,"contents":{"source":%q}}]}}`, path, mode, ignition.DataURL([]byte(contents)))
}

func TestOnlyTheOperatorsFilesAreShown(t *testing.T) {
	const script, settings = "/usr/local/bin/configure-ovs.sh", "/etc/kubernetes/kubelet.conf"
	type configs = []*mcfgv1.MachineConfig
	config := func(name string, stamped bool, path string) *mcfgv1.MachineConfig {
		c := &mcfgv1.MachineConfig{}
		c.Name, c.Spec.Config.Raw = name, []byte(withFile(path, 0o644, "a"))
		if stamped {
			c.Annotations = map[string]string{mco.GeneratedByControllerVersion: "1"}
		}
		return c
	}
	for name, test := range map[string]struct {
		own, others configs
		path        string
		shown       bool
	}{
		"nothing is known":           {nil, nil, script, false},
		"the cluster's settings":     {nil, nil, settings, true},
		"a file that users replace":  {nil, nil, "/etc/containers/registries.conf", false},
		"a rendered config":          {nil, configs{config("rendered-master-1", true, script)}, script, false},
		"a template":                 {nil, configs{config("00-master", true, script)}, script, true},
		"an overridden template":     {nil, configs{config("50-site", false, script), config("00-master", true, script)}, script, false},
		"overridden settings":        {nil, configs{config("50-site", false, settings)}, settings, false},
		"a copy under another name":  {nil, configs{config("50-site", true, script)}, script, false},
		"only the name":              {nil, configs{config("00-master", false, script)}, script, false},
		"a copy among the manifests": {configs{config("00-master", true, script)}, nil, script, false},
	} {
		if got := OriginsOf(test.own, test.others).JSON([]byte(withFile(test.path, 0o644, secret))); must.Leaks(string(got)) != test.shown {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestStandInsDifferWhereTheOriginalsDo(t *testing.T) {
	origins, seen := Origins{}.WithStandIns(), map[string]bool{}
	for n := range 1000 {
		original := []byte(withFile("/etc/a", 0o644, fmt.Sprintf("same\n%s%d\n", secret, n)))
		got := origins.JSON(original)
		if seen[string(got)] || !bytes.Equal(got, origins.JSON(original)) || !bytes.Contains(got, []byte("data:,stand-in-1%0Astand-in-")) {
			t.Fatalf("file %d became %s", n, got)
		}
		seen[string(got)] = true
	}
}

func TestAStandInIsValidOnlyIfTheOriginalIs(t *testing.T) {
	for _, members := range []string{
		`"systemd":{"units":[{"name":"a.service","contents":"[Unit]\nA=b\\\n c"}]}`, `"systemd":{"units":[{"name":"a.service","contents":"[Unit] A=b"}]}`,
		`"storage":{"files":[{"path":"/a","contents":{"source":"data:,a b"}}]}`, `"storage":{"files":[{"path":"/a","contents":{"source":"YQ=="}}]}`,
		`"storage":{"files":[{"path":"/a","contents":{"source":"https://example.com/a"}}]}`,
	} {
		original := []byte(`{"ignition":{"version":"3.2.0"},` + members + "}")
		masked := Origins{}.WithStandIns().JSON(original)
		_, before := ignition.Parse(original)
		if _, after := ignition.Parse(masked); (before == nil) != (after == nil) {
			t.Errorf("%s gives %v, but %s gives %v", original, before, masked, after)
		}
	}
}

func TestAWrappedConfigIsMaskedLikeABareOne(t *testing.T) {
	for name, wrap := range map[string]func(string) string{
		"JSON":      func(config string) string { return config },
		"YAML":      func(config string) string { return "kind: A\n---\nkind: MachineConfig\nspec:\n  config: " + config },
		"base64":    func(config string) string { return base64.StdEncoding.EncodeToString([]byte(config)) },
		"ConfigMap": func(config string) string { return fmt.Sprintf("kind: ConfigMap\ndata: {a: %q}", config) },
		"a file":    func(config string) string { return withFile("/etc/a.ign", 0o644, config) },
	} {
		for mode, shown := range map[int]bool{0o600: false, 0o644: true} {
			text := wrap(withFile("/etc/a", mode, secret))
			carrier := &corev1.ConfigMap{Data: map[string]string{"a": text}, BinaryData: map[string][]byte{"b": []byte(text)}}
			if got := must.Get(json.Marshal(Object(carrier, Scenario()))); must.Leaks(string(got)) != shown {
				t.Errorf("%s, mode %o: got %s", name, mode, got)
			}
		}
	}
	if got := File("a.yaml", "{{ if .a }}\n"+withFile("/etc/a", 0o600, secret)); must.Leaks(got) {
		t.Errorf("a config that does not parse became %s", got)
	}
}

type revealed struct{ Text string }

func (revealed) ExemptFromMasking() bool { return true }

func TestStringsMasksACopy(t *testing.T) {
	type embedded struct{ Text string }
	type report struct {
		embedded
		List     []string
		Map      map[string]any
		Pointer  *embedded
		Revealed revealed
	}
	text := "token=" + secret
	original := report{embedded{text}, []string{text}, map[string]any{"a": text}, &embedded{text}, revealed{text}}
	count := func(r report) int { return strings.Count(string(must.Get(json.Marshal(r))), secret) }
	if masked := Strings(original); count(masked) != 1 || masked.Revealed.Text != text || count(original) != 5 {
		t.Errorf("%+v became %+v", original, masked)
	}
}
