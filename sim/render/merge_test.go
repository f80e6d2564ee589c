package render

import (
	"bytes"
	"crypto/md5"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"go.yaml.in/yaml/v2"

	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/release"
)

func withFile(name, path string, data []byte) *mcfgv1.MachineConfig {
	config := &mcfgv1.MachineConfig{}
	config.Name = name
	config.Spec.Config.Raw = fmt.Appendf(nil,
		`{"ignition":{"version":"2.2.0"},"storage":{"files":[{"filesystem":"root","path":%q,"contents":{"source":%q}}]}}`, path, ignition.DataURL(data))
	return config
}

func mergeForWorkers(p *release.Profile, configs ...*mcfgv1.MachineConfig) (*mcfgv1.MachineConfig, error) {
	rendered, _, err := Merge(p, mco.Worker, &mcfgv1.ControllerConfig{}, configs)
	return rendered, err
}

func TestNameFollowsContentAlone(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, name := range release.Names() {
		p := profile(name)
		var configs []*mcfgv1.MachineConfig
		for i := range 5 {
			config := withFile(fmt.Sprintf("%d-%d", rng.IntN(200), i), fmt.Sprint("/etc/", rng.IntN(3)), fmt.Append(nil, rng.Int()))
			config.Labels = map[string]string{mco.RoleLabel: []string{mco.Worker, "infra"}[rng.IntN(2)]}
			config.Spec.KernelArguments = []string{fmt.Sprint("a=", rng.IntN(3))}
			configs = append(configs, config)
		}
		data := fmt.Append(nil, rng.Int())
		nameOf := func() string {
			all := append(slices.Clone(configs), withFile("50", "/etc/survivor", data))
			rng.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
			return must.Get(mergeForWorkers(p, all...)).Name
		}
		seen := map[string]bool{}
		for _, at := range rng.Perm(len(data))[:4] {
			got := nameOf()
			if again := nameOf(); again != got {
				t.Errorf("%s: input order changed the name from %s to %s", name, got, again)
			}
			if seen[got] {
				t.Errorf("%s: a changed byte left the name at %s", name, got)
			}
			seen[got] = true
			data[at] ^= byte(1 + rng.IntN(255))
		}
	}
}

func TestMergeByEra(t *testing.T) {
	first, second := withFile("a", "/etc/a", []byte("one")), withFile("b", "/etc/a", []byte("two"))
	first.Spec.FIPS = true
	first.Spec.KernelArguments, second.Spec.KernelArguments = []string{"x"}, []string{"x"}
	for _, test := range []struct {
		release    string
		has, lacks []string
	}{
		{"4.1", []string{"data:,one", "data:,two", "networkd: {}"}, []string{"fips", "kernelArguments"}},
		{"4.2", []string{"fips: false", "- x\n- x\n"}, []string{"kernelType"}},
		{"4.5", []string{"data:,one", "kernelType: default"}, []string{"networkd", "extensions"}},
		{"4.11", []string{"fips: true", "version: 3.2.0", "- x\n- x\n"}, []string{"data:,one", "baseOS"}},
		{"4.12", []string{"- x\n", `baseOSExtensionsContainerImage: ""`}, []string{"- x\n- x\n"}},
		{"4.14", []string{"version: 3.4.0", "- x\n- x\n"}, nil},
	} {
		p := profile(test.release)
		text := string(must.Get(hashedYAML(&p.Render.Merge, &must.Get(mergeForWorkers(p, first, second)).Spec)))
		for _, part := range slices.Concat(test.has, test.lacks) {
			if want := slices.Contains(test.has, part); strings.Contains(text, part) != want {
				t.Errorf("%s: has %q should be %t:\n%s", test.release, part, want, text)
			}
		}
	}
}

func TestNewerSpecIsTranslatedOrBlamed(t *testing.T) {
	config := &mcfgv1.MachineConfig{}
	config.Name = "newer"
	config.Spec.Config.Raw = []byte(`{"ignition":{"version":"3.4.0"},"kernelArguments":{"shouldExist":["x"]}}`)
	if spec := must.Get(mergeForWorkers(profile("4.13"), config)).Spec; !slices.Equal(spec.KernelArguments, []string{"x"}) || string(spec.Config.Raw) != string(ignition.Empty("3.2.0")) {
		t.Errorf("4.13 gave %q and %s", spec.KernelArguments, spec.Config.Raw)
	}
	for _, name := range []string{"4.2", "4.5", "4.12"} {
		_, err := mergeForWorkers(profile(name), withFile("fine", "/etc/a", nil), config)
		if blamed, ok := errors.AsType[*ConfigError](err); !ok || blamed.MachineConfig != "newer" {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestSpec2Append(t *testing.T) {
	config := withFile("a", "/etc/a", nil)
	config.Spec.Config.Raw = []byte(strings.Replace(string(config.Spec.Config.Raw), `"path"`, `"append":true,"path"`, 1))
	for name, wantRefusal := range map[string]bool{"4.5": false, "4.6": true, "4.12": true, "4.13": false} {
		if _, err := mergeForWorkers(profile(name), config); (err != nil) != wantRefusal {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestSpec2FileAtAUnitsPath(t *testing.T) {
	config := withFile("a", "/etc/systemd/system/a.service", nil)
	config.Spec.Config.Raw = bytes.Replace(config.Spec.Config.Raw, []byte(`"storage"`), []byte(`"systemd":{"units":[{"name":"a.service","contents":"[Unit]"}]},"storage"`), 1)
	for name, wantRefusal := range map[string]bool{"4.6": false, "4.12": false, "4.13": true} {
		rendered, err := mergeForWorkers(profile(name), config)
		if (err != nil) != wantRefusal || err == nil && bytes.Count(rendered.Spec.Config.Raw, []byte("a.service")) != 2 {
			t.Errorf("%s: got %v, %v", name, rendered, err)
		}
	}
}

func FuzzUnfoldedYAML(f *testing.F) {
	for _, seed := range []string{"word ", "a: 'b' ", "tab\t  \\ ", "line\n "} {
		f.Add(strings.Repeat(seed, 40))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\u2028\u2029") {
			t.Skip("JSON holds only valid UTF-8, and YAML itself breaks lines at Unicode separators")
		}
		document := must.Get(marshalUnfolded([]any{text}, fmt.Sprintf("x%x", md5.Sum([]byte(text)))))
		var back []string
		if err := yaml.Unmarshal(document, &back); err != nil || back[0] != text {
			t.Fatalf("%q came back as %q, %v", text, back, err)
		}
		if !strings.Contains(text, "\n") && strings.Count(string(document), "\n") != 1 {
			t.Errorf("folded:\n%s", document)
		}
	})
}
