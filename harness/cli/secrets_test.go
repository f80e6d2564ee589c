package cli_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"flag"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"sigs.k8s.io/yaml"

	"github.com/mcosim/mcosim/harness/cli"
	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/must"
)

// These are members of an Ignition config. PLAIN, BASE64 and GZIP stand for a data URL with
// a secret, UNIT for a unit with one, and BARE for the secret itself.
var (
	soundCarriers = map[string]string{
		"spec 3": `"ignition":{"version":"3.1.0"},"storage":{"files":[
			{"path":"/etc/plain","mode":420,"contents":{"source":"PLAIN"}},
			{"path":"/etc/base64","contents":{"source":"BASE64"}},
			{"path":"/usr/local/bin/gzip","mode":493,"contents":{"compression":"gzip","source":"GZIP"}},
			{"path":"/etc/appended","mode":420,"contents":{"source":"data:,a"},"append":[{"source":"PLAIN"}]},
			{"path":"/etc/mco/proxy.env","mode":420,"append":[{"source":"BASE64"}]}]},
		"systemd":{"units":[
			{"name":"site.service","enabled":true,"contents":"UNIT","dropins":[{"name":"10-site.conf","contents":"UNIT"}]},
			{"name":"kubelet.service","dropins":[{"name":"20-site.conf","contents":"UNIT"}]}]}`,
		"spec 2": `"ignition":{"version":"2.2.0"},"storage":{"files":[
			{"filesystem":"root","path":"/etc/plain","mode":420,"contents":{"source":"PLAIN"}},
			{"filesystem":"root","path":"/etc/gzip","mode":420,"contents":{"compression":"gzip","source":"GZIP"}},
			{"filesystem":"root","path":"/etc/containers/storage.conf","mode":420,"append":true,"contents":{"source":"BASE64"}}]},
		"systemd":{"units":[{"name":"site.service","contents":"UNIT","dropins":[{"name":"10-site.conf","contents":"UNIT"}]}]}`,
	}
	oddCarriers = map[string]string{
		"no prefix":         inFile(`"contents":{"source":"BARE"}`),
		"no comma":          inFile(`"contents":{"source":"data:BARE"}`),
		"not escaped":       inFile(`"contents":{"source":"data:,a BARE %zz"}`),
		"not base64":        inFile(`"contents":{"source":"data:;base64,BARE!"}`),
		"not gzip":          inFile(`"contents":{"compression":"gzip","source":"BASE64"}`),
		"remote":            inFile(`"contents":{"source":"https://example.com/BARE"}`),
		"inline":            inFile(`"contents":{"inline":"BARE"}`),
		"text for contents": inFile(`"contents":"BARE"`),
		"cut at the comma":  inFile(`"contents":{"source":"data:","BARE":null}`),
		"misspelt":          inFile(`"content":{"source":"PLAIN"}`),
		"capitals":          inFile(`"Contents":{"Source":"PLAIN"}`),
		"no list":           `"ignition":{"version":"3.1.0"},"storage":{"files":{"path":"/etc/a","contents":{"source":"PLAIN"}}}`,
		"list of text":      `"ignition":{"version":"3.1.0"},"storage":{"files":["BARE"]}`,
		"folded unit":       inUnit("3.1.0", `"contents":"[Service] ExecStart=/bin/a BARE"`),
		"folded in spec 2":  inUnit("2.2.0", `"BARE":1,"contents":"[Service\nA=BARE\n[Install] b"`),
		"unit as an object": inUnit("3.1.0", `"contents":{"name":"BARE"}`),
		"misspelt drop-in":  inUnit("3.1.0", `"dropin":[{"name":"a.conf","contents":"UNIT"}]`),
		"networkd":          `"ignition":{"version":"2.2.0"},"networkd":{"units":[{"name":"a.network","contents":"UNIT"}]}`,
		"merged config":     `"ignition":{"version":"3.1.0","config":{"merge":[{"source":"BASE64"}]}}`,
	}
)

func inFile(members string) string {
	return `"ignition":{"version":"3.1.0"},"storage":{"files":[{"path":"/etc/site.conf","mode":420,` + members + `}]}`
}

func inUnit(version, members string) string {
	return `"ignition":{"version":"` + version + `"},"systemd":{"units":[{"name":"kubelet.service","enabled":true},{"name":"a.service",` + members + `}]}`
}

// plant returns an Ignition config with the secret in each of a carrier's places, amid random words.
func plant(random *rand.Rand, carrier, secret string) string {
	line := randomWord(random) + []string{" ", "=", ": ", " -", ">", ","}[random.IntN(6)] + secret + " " + randomWord(random)
	text := []byte("# " + randomWord(random) + "\n" + line + "\n")
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	must.Get(writer.Write(text))
	_ = writer.Close()
	return "{" + strings.NewReplacer(
		"PLAIN", ignition.DataURL(text), "BASE64", "data:text/plain;base64,"+inBase64(string(text)), "GZIP", "data:;base64,"+inBase64(packed.String()),
		"UNIT", `[Service]\nExecStart=/bin/`+line+`\n`, "BARE", secret, "\n", "", "\t", "",
	).Replace(carrier) + "}"
}

func randomWord(random *rand.Rand) string {
	word := make([]byte, 12)
	for i := range word {
		word[i] = "bcdfghjklmnqrstvwxzBCDFGHJKLMNQRSTVWXZ"[random.IntN(38)]
	}
	return string(word)
}

func inBase64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

func inYAML(document string) string { return string(must.Get(yaml.JSONToYAML([]byte(document)))) }

func machineConfig(name, config string) string {
	return fmt.Sprintf(`{"apiVersion":"machineconfiguration.openshift.io/v1","kind":"MachineConfig",`+
		`"metadata":{"name":%q,"labels":{"machineconfiguration.openshift.io/role":"master"}},"spec":{"config":%s,"osImageURL":""}}`, name, config)
}

// wrappings returns, for each way in which mcosim is given a config, the files of a folder.
func wrappings(random *rand.Rand, config, secret string) map[string]map[string]string {
	const (
		bare          = `{"ignition":{"version":"3.1.0"},"storage":{"files":[]},"passwd":{"users":[]}}`
		installConfig = "apiVersion: v1\nbaseDomain: example.com\nmetadata: {name: demo}\nplatform: {none: {}}\n"
		configs       = "cluster-scoped-resources/machineconfiguration.openshift.io/machineconfigs/"
		node          = `{"apiVersion":"v1","kind":"Node","metadata":{"name":"master-0","annotations":{
			"machineconfiguration.openshift.io/currentConfig":"rendered-master-a","machineconfiguration.openshift.io/state":"Degraded"}}}`
	)
	own, other := machineConfig("50-site", config), machineConfig("40-other", bare)
	whole := map[string]any{"storage": map[string]any{"files": []any{}}, "passwd": map[string]any{"users": []any{}}}
	_ = json.Unmarshal([]byte(config), &whole)
	rendered := func(hash string) string {
		return machineConfig("rendered-master-"+hash, string(must.Get(json.Marshal(whole))))
	}
	carrier := func(kind, entry string) string {
		return fmt.Sprintf(`{"apiVersion":"v1","kind":%q,"metadata":{"name":"extra","namespace":"openshift-config"},"data":{"50-site.yaml":%q}}`, kind, entry)
	}
	// Only bootstrap reads the second document of a file, so the install drifts.
	twoDocuments := inYAML(other) + "---\n" + inYAML(own)
	cut := strings.Index(inYAML(own), "config:")
	return map[string]map[string]string{
		"two files": {"a.json": other, "b.yaml": inYAML(own)},
		"installer": {"install-config.yaml": installConfig, "openshift/50-site.yaml": twoDocuments},
		"List":      {"list.yaml": inYAML(`{"apiVersion":"v1","kind":"List","items":[` + other + "," + own + `]}`)},
		"ConfigMap": {"extra.json": carrier("ConfigMap", twoDocuments)},
		"Secret":    {"extra.json": carrier("Secret", inBase64(inYAML(own)))},
		"Butane":    {"50-site.bu": "variant: openshift\nversion: 4.12.0\nmetadata: {name: 50-site}\n" + inYAML(config), "a.json": other},
		"cut short": {"a.json": other, "b.yaml": inYAML(own)[:cut+random.IntN(len(inYAML(own))-cut)]},
		"not YAML":  {"a.json": other, "b.yaml": inYAML(own) + "\t" + secret + ": [*" + secret + "\n"},
		"served":    {"mcs-machine-config-content.json": rendered("a"), "rendered.json": machineConfig("rendered-master-b", bare)},
		"bootstrap.ign": {"bootstrap.ign": fmt.Sprintf(`{"ignition":{"version":"3.1.0"},"storage":{"files":[
			{"path":"/opt/openshift/openshift/50-site.yaml","contents":{"source":"data:;base64,%s"}}]}}`, inBase64(twoDocuments))},
		"must-gather": {
			"cluster-scoped-resources/core/nodes/master-0.yaml": node, configs + "50-site.yaml": inYAML(own), configs + "b.yaml": inYAML(rendered("b")),
			"machine_config_ondisk/master-0/mcs-machine-config-content.json": machineConfig("rendered-master-a", bare),
		},
		"log bundle": {
			"rendered-assets/openshift/openshift/50-site.yaml": twoDocuments, "bootstrap/machine-configs/a.yaml": inYAML(rendered("a")),
			"resources/machineconfigs.json": machineConfig("rendered-master-b", bare), "resources/nodes.json": node,
		},
		"bootstrapconfigdiff": {"bootstrapconfigdiff": "Bootstrap generated MC rendered-master-a vs In-cluster generated MC rendered-master-b diffs:\nRaw diff:\n" +
			"  v1.MachineConfigSpec{\n  \tConfig: runtime.RawExtension{\n- \t\tRaw: []uint8(`" + config + "`),\n+ \t\tRaw: []uint8(`" + bare + "`),\n  \t},\n  }\n"},
		"daemon's log": {"daemon.log": `E0301 on_disk_validation.go:208] content mismatch for file "/etc/site.conf" (-want +got):` + "\n  bytes.Join({\n- \t" +
			strconv.Quote(secret) + ",\n+ \t\"b\",\n  }, \"\")\nE0301 writer.go:200] Marking Degraded due to: unexpected on-disk state " +
			`validating against rendered-master-a: content mismatch for file "/etc/site.conf"` + "\n"},
	}
}

// outputsOf runs the commands that read a user's files, and returns all that each prints or writes.
func outputsOf(t *testing.T, random *rand.Rand, files map[string]string, flags ...string) map[string]string {
	dir, scenario := t.TempDir(), filepath.Join(t.TempDir(), "replay.yaml")
	var paths, from []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Join(dir, name)
		must.Do(t, os.MkdirAll(filepath.Dir(path), 0o755))
		paths = append(paths, writeFile(t, path, []byte(files[name])))
	}
	// Loose files are named one by one, as evidence.
	if slices.ContainsFunc(paths, func(path string) bool { return filepath.Dir(path) != dir }) {
		paths = []string{dir}
	}
	for _, path := range paths {
		from = append(from, "--from", path)
	}
	outputs := map[string]string{}
	for _, args := range [][]string{
		append([]string{"explain"}, paths...),
		{"check", dir, "--release", "4.12"},
		{"render", dir, "--release", []string{"4.4", "4.6", "4.20"}[random.IntN(3)], "--pool", "master"},
		append([]string{"new", scenario, "--release", "5.0"}, from...),
	} {
		if random.IntN(2) == 0 {
			args = append(args, "-o", "json")
		}
		var stdout, stderr bytes.Buffer
		cli.Main(fstest.MapFS{}, append(args, flags...), &stdout, &stderr)
		if slices.Contains(args, "json") && stdout.Len() > 0 && !json.Valid(stdout.Bytes()) {
			t.Errorf("%s printed no JSON: %s", args[0], &stdout)
		}
		outputs[args[0]] = stdout.String() + stderr.String()
	}
	written, _ := os.ReadFile(scenario) // new refuses some inputs
	outputs["the scenario"] = string(written)
	return outputs
}

func seeded(t *testing.T) *rand.Rand {
	name := fnv.New64()
	must.Get(name.Write([]byte(t.Name())))
	return rand.New(rand.NewPCG(name.Sum64(), 1))
}

var oneIn = flag.Int("one-in", 12, "try each odd config in one of this many wrappings")

func TestNoOutputHasTheContentsOfAUsersFile(t *testing.T) {
	carriers := maps.Clone(soundCarriers)
	maps.Copy(carriers, oddCarriers)
	for name, carrier := range carriers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			random := seeded(t)
			secret := randomWord(random)
			config := plant(random, carrier, secret)
			if !must.Shows(config, secret) {
				t.Fatalf("the secret is not found in %s", config)
			}
			wrapped := wrappings(random, config, secret)
			for _, wrapping := range slices.Sorted(maps.Keys(wrapped)) {
				// To stay quick, an odd config goes into only some of the wrappings.
				if oddCarriers[name] != "" && wrapping != "two files" && random.IntN(*oneIn) > 0 {
					continue
				}
				for command, output := range outputsOf(t, random, wrapped[wrapping]) {
					if must.Shows(output, secret) {
						t.Errorf("%s: %s shows %s:\n%s", wrapping, command, secret, output)
					}
				}
			}
		})
	}
}

// A command that never came to the contents would pass the test above.
func TestThePlantedSecretsAreRead(t *testing.T) {
	random := seeded(t)
	wrapped := wrappings(random, plant(random, soundCarriers["spec 3"], must.Secret), must.Secret)
	for wrapping, commands := range map[string][]string{
		"two files": {"explain", "render"}, "installer": {"check"}, "List": {"explain", "render"}, "bootstrap.ign": {"check"},
		"served": {"explain"}, "must-gather": {"explain"}, "log bundle": {"explain"},
	} {
		outputs := outputsOf(t, seeded(t), wrapped[wrapping], "--show-secrets")
		for _, command := range commands {
			if !must.Leaks(outputs[command]) {
				t.Errorf("%s: %s --show-secrets lacks the secret:\n%s", wrapping, command, outputs[command])
			}
		}
	}
	for _, wrapping := range []string{"installer", "served", "must-gather", "log bundle"} {
		if outputs := outputsOf(t, seeded(t), wrapped[wrapping]); !strings.Contains(outputs["the scenario"], "stand-in-") {
			t.Errorf("%s: the scenario has no stand-ins:\n%s%s", wrapping, outputs["new"], outputs["the scenario"])
		}
	}
}
