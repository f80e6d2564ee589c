package evidence

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
)

const (
	gather  = "must-gather.local.1/image/"
	mcfgDir = gather + "cluster-scoped-resources/machineconfiguration.openshift.io/"
	podDir  = gather + "namespaces/openshift-machine-config-operator/pods/machine-config-daemon-x/"
)

func document(apiVersion, kind, name, rest string) string {
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n%s", apiVersion, kind, name, rest)
}

func machineConfig(name string) string {
	return document("machineconfiguration.openshift.io/v1", "MachineConfig", name, "spec:\n  config:\n    ignition:\n      version: 3.2.0\n  osImageURL: os\n")
}

func mustGather() map[string]string {
	proxy := `{"apiVersion":"config.openshift.io/v1","kind":"Proxy","metadata":{"name":"cluster"}}`
	return map[string]string{
		mcfgDir + "machineconfigs/rendered-master-c.yaml":                                  machineConfig("rendered-master-c"),
		gather + "cluster-scoped-resources/core/nodes/master-0.yaml":                       document("v1", "Node", "master-0", ""),
		gather + "cluster-scoped-resources/config.openshift.io/proxies.yaml":               `{"apiVersion":"v1","kind":"List","items":[` + proxy + `]}`,
		gather + "cluster-scoped-resources/config.openshift.io/proxies/cluster.yaml":       proxy,
		gather + "cluster-scoped-resources/config.openshift.io/clusterversions.yaml":       document("config.openshift.io/v1", "ClusterVersion", "version", "status: {desired: {version: 4.10.3}}\n"),
		gather + "cluster-scoped-resources/config.openshift.io/infrastructures.yaml":       document("config.openshift.io/v1", "Infrastructure", "cluster", "status: {platformStatus: {type: AWS}}\n"),
		gather + "cluster-scoped-resources/config.openshift.io/clusteroperators/etcd.yaml": "{ never parsed",
		gather + "namespaces/other/core/configmaps.yaml":                                   "{ never parsed",
		gather + "machine_config_ondisk/master-0/mcs-machine-config-content.json":          machineConfig("rendered-master-b"),
		podDir + "machine-config-daemon-x.yaml":                                            document("v1", "Pod", "machine-config-daemon-x", "spec: {nodeName: master-0}\n"),
		podDir + "machine-config-daemon/machine-config-daemon/logs/current.log":            strings.Repeat("x", 2*maxLineSize) + "\nI0101 In bootstrap mode\n",
		"log-bundle/rendered-assets/openshift/manifests/mine.yaml":                         machineConfig("50-mine"),
		"log-bundle/rendered-assets/openshift/openshift/mine.yaml":                         machineConfig("50-mine"),
	}
}

func save(t testing.TB, data []byte) string {
	path := filepath.Join(t.TempDir(), "evidence")
	must.Do(t, os.WriteFile(path, data, 0o600))
	return path
}

func asFolder(t testing.TB, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		must.Do(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o700))
		must.Do(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func tarOf(t testing.TB, files map[string]string) []byte {
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(files))) {
		must.Do(t, archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(files[name]))}))
		_, err := io.WriteString(archive, files[name])
		must.Do(t, err)
	}
	must.Do(t, archive.Close())
	return out.Bytes()
}

func gzipOf(t testing.TB, data []byte) []byte {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, err := writer.Write(data)
	must.Do(t, err)
	must.Do(t, writer.Close())
	return out.Bytes()
}

func zipOf(t testing.TB, files map[string]string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, text := range files {
		file, err := archive.Create(strings.ReplaceAll(name, "/", `\`))
		must.Do(t, err)
		_, err = io.WriteString(file, text)
		must.Do(t, err)
	}
	must.Do(t, archive.Close())
	return out.Bytes()
}

func inventory(e *Evidence) []string {
	var lines []string
	for _, object := range e.Cluster {
		lines = append(lines, mco.RefOf(object).String())
	}
	for _, object := range e.Bootstrap.Inputs {
		lines = append(lines, "bootstrap "+e.Bootstrap.Files[mco.RefOf(object)])
	}
	for _, config := range e.Configs {
		lines = append(lines, fmt.Sprintf("%s given=%t", config.Name, config.Given))
	}
	for _, log := range e.Logs {
		lines = append(lines, fmt.Sprintf("log of %s bootstrapping=%t", log.Node, log.Bootstrapping))
	}
	return slices.Concat(lines, []string{e.Release() + " on " + e.Platform()}, e.Notes, e.Unreadable)
}

func TestEveryPackagingGivesTheSameEvidence(t *testing.T) {
	want := []string{
		"ClusterVersion/version", "Infrastructure/cluster", "MachineConfig/rendered-master-c", "Node/master-0", "Proxy/cluster",
		"bootstrap manifests/mine.yaml", "rendered-master-b given=false", "log of master-0 bootstrapping=true", "4.10 on aws",
	}
	files := mustGather()
	for name, path := range map[string]string{
		"folder": asFolder(t, files), "tar": save(t, tarOf(t, files)), "tar.gz": save(t, gzipOf(t, tarOf(t, files))), "zip": save(t, zipOf(t, files)),
	} {
		found, err := Read(path)
		must.Do(t, err)
		if diff := cmp.Diff(want, inventory(found)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestOtherLayouts(t *testing.T) {
	for name, test := range map[string]struct {
		files map[string]string
		want  string
	}{
		"log bundle":           {map[string]string{"b/resources/nodes.json": `{"kind":"List","items":[{"apiVersion":"v1","kind":"Node","metadata":{"name":"m"}}]}`}, "Node/m"},
		"an untrusted kubelet": {map[string]string{podDir + "machine-config-daemon/machine-config-daemon/logs/current.insecure.log": "a"}, "log of  bootstrapping=false"},
		"Insights":             {map[string]string{"config/node/m.json": `{"metadata":{"name":"m"}}`}, "Node/m"},
		"saved":                {map[string]string{"A.YML": machineConfig("rendered-master-a"), "notes.txt": "{", "list.json": "[1]"}, "rendered-master-a given=true"},
		"saved and gzipped":    {map[string]string{"a.yaml.gz": string(gzipOf(t, []byte(machineConfig("rendered-master-a"))))}, "rendered-master-a given=true"},
		"sanitised": {
			map[string]string{mcfgDir + "controllerconfigs/c.yaml": document("machineconfiguration.openshift.io/v1", "ControllerConfig", "c", "spec: {rootCAData: {_REDACTED: gone, length: 3}}\n")},
			"ControllerConfig/c",
		},
	} {
		found, err := Read(asFolder(t, test.files))
		if err != nil || inventory(found)[0] != test.want || len(found.Unreadable) > 0 {
			t.Errorf("%s: got %+v, %v", name, found, err)
		}
	}
}

func TestGatherExtra(t *testing.T) {
	list := func(items ...string) string { return `{"kind":"List","items":[` + strings.Join(items, ",") + `]}` }
	pod := func(name string) string {
		return `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"` + name + `"},"spec":{"nodeName":"m"}}`
	}
	const logs = "artifacts/pods/openshift-machine-config-operator_machine-config-daemon-x_machine-config-daemon"
	found, err := Read(asFolder(t, map[string]string{
		"artifacts/nodes.json":          list(`{"apiVersion":"v1","kind":"Node","metadata":{"name":"m"}}`),
		"artifacts/machineconfigs.json": string(gzipOf(t, []byte(machineConfig("rendered-master-c")))),
		"artifacts/pods.json":           list(pod("etcd"), pod("machine-config-daemon-x")),
		"artifacts/events.json":         "{ never parsed",
		logs + ".log.gz":                string(gzipOf(t, []byte("In bootstrap mode\n"))),
		logs + "_previous.log":          "Validated on-disk state\n",
		"artifacts/inspect/cluster-scoped-resources/config.openshift.io/proxies.yaml": document("config.openshift.io/v1", "Proxy", "cluster", ""),
	}))
	must.Do(t, err)
	want := []string{"MachineConfig/rendered-master-c", "Node/m", "Proxy/cluster", "log of m bootstrapping=true", " on "}
	if diff := cmp.Diff(want, inventory(found)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestDamageIsNoted(t *testing.T) {
	const name = mcfgDir + "machineconfigs/rendered-master-c.yaml"
	files := mustGather()
	files[name] += "  kernelType: \"def\nerror: connection lost: \x00\n"
	found, err := Read(asFolder(t, files))
	must.Do(t, err)
	if !slices.Contains(inventory(found), "MachineConfig/rendered-master-c") || len(found.Notes) != 1 {
		t.Errorf("junk at the end: got %q", inventory(found))
	}

	files[name] = `{"apiVersion": "machineconfig`
	found, err = Read(asFolder(t, files))
	must.Do(t, err)
	if len(found.Unreadable) != 1 || !strings.Contains(found.Unreadable[0], name+":1") {
		t.Errorf("half a file: got %q", found.Unreadable)
	}

	whole := gzipOf(t, tarOf(t, mustGather()))
	found, err = Read(save(t, whole[:len(whole)*3/4]))
	must.Do(t, err)
	if !strings.Contains(strings.Join(found.Unreadable, "\n"), "cut short") {
		t.Errorf("part of an archive: got %q", inventory(found))
	}
}

func TestRefusals(t *testing.T) {
	header := func(name string, size int64) string {
		var out bytes.Buffer
		must.Do(t, tar.NewWriter(&out).WriteHeader(&tar.Header{Name: name, Size: size}))
		return save(t, out.Bytes())
	}
	for want, path := range map[string]string{
		`the kind is "Machine"`:    save(t, []byte("kind: Machine\n")),
		"neither text nor an":      save(t, []byte("\x7fELF\x00")),
		"is empty":                 save(t, []byte("\n")),
		"a.yaml:2: not valid YAML": filepath.Join(asFolder(t, map[string]string{"a.yaml": "a: 1\nb: c: d\n"}), "a.yaml"),
		":12: not valid YAML":      save(t, []byte(machineConfig("a")+"  a: b\n  c: echo: failed to drain node\n")),
		"no such file":             filepath.Join(t.TempDir(), "absent"),
		"found no MachineConfig":   t.TempDir(),
		":2: not valid YAML":       save(t, []byte("kind: Node\nb: c: d\n")),
		"is not a tar archive":     save(t, gzipOf(t, tarOf(t, mustGather()))[:30]),
		"is the download":          save(t, zipOf(t, mustGather())[:100]),
		"cannot read xz":           save(t, []byte("\xfd7zXZ\x00")),
		"the limit of 128 MiB":     header(mcfgDir+"machineconfigs/a.yaml", manifest.MaxSize+1),
		"than the limit of 64 Gi":  header("audit.log", MaxUnpacked+1),
	} {
		if _, err := Read(path); exit.CodeOf(err) != exit.BadInput || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want bad input with %q", err, want)
		}
	}
}

func TestNothingOutsideTheEvidenceIsTouched(t *testing.T) {
	outside := asFolder(t, map[string]string{"other.yaml": machineConfig("rendered-master-0")})
	dir := asFolder(t, mustGather())
	must.Do(t, os.Symlink(filepath.Join(outside, "other.yaml"), filepath.Join(dir, mcfgDir, "machineconfigs/link.yaml")))
	archive := save(t, tarOf(t, map[string]string{"../" + outside + "/resources/machineconfigs.json": machineConfig("rendered-master-1")}))
	found, err := Read(dir, archive)
	must.Do(t, err)
	if left, _ := os.ReadDir(outside); len(left) != 1 || slices.Contains(inventory(found), "MachineConfig/rendered-master-0") {
		t.Errorf("the other folder has %v, and the evidence %q", left, inventory(found))
	}
}

func FuzzRead(f *testing.F) {
	f.Add(tarOf(f, mustGather()))
	f.Add(zipOf(f, mustGather()))
	f.Add([]byte(machineConfig("rendered-master-a")))
	f.Add([]byte(klog + "content mismatch for file \"/a\" (-want +got):\n- \ta\nNode a is reporting: \"missing MachineConfig rendered-a-b\\n\""))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := Read(save(t, data)); err != nil && exit.CodeOf(err) != exit.BadInput {
			t.Errorf("got %v, want bad input", err)
		}
	})
}

func FuzzParseIntactPart(f *testing.F) {
	f.Add([]byte(machineConfig("a") + "  b: \"c\n\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		documents, dropped, err := parseIntactPart(manifest.File{Name: "f", Data: data})
		if err != nil {
			return
		}
		if kept, err := manifest.Parse(manifest.File{Name: "f", Data: data[:len(data)-dropped]}); err != nil || len(kept) != len(documents) {
			t.Errorf("without its last %d bytes the file has %d documents, not %d: %v", dropped, len(kept), len(documents), err)
		}
	})
}

// BenchmarkRead scales what is needed and what is not alike.
func BenchmarkRead(b *testing.B) {
	for _, scale := range []int{1, 10} {
		files := mustGather()
		for n := range 20 * scale {
			name := fmt.Sprintf("rendered-worker-%x", n)
			files[mcfgDir+"machineconfigs/"+name+".yaml"] = machineConfig(name) + "  kernelArguments:\n" + strings.Repeat("  - "+strings.Repeat("a", 1000)+"\n", 100)
		}
		for n := range 1000 * scale {
			files[fmt.Sprintf("%snamespaces/n%d/pods/p/c/c/logs/current.log", gather, n)] = strings.Repeat(fmt.Sprintln("line of log", n), 2000)
		}
		unpacked := tarOf(b, files)
		path := save(b, gzipOf(b, unpacked))
		b.Run(fmt.Sprint(scale, "x"), func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(unpacked)))
			for b.Loop() {
				_, err := Read(path)
				must.Do(b, err)
			}
		})
	}
}
