package manifest_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/manifest"
)

func enter(t *testing.T, files map[string]string) {
	t.Helper()
	tree := fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", tree); err != nil {
		t.Fatal(err)
	}
}

func TestReadSkipsWhatIsNoManifest(t *testing.T) {
	enter(t, map[string]string{
		"d/a.YAML": plain, "d/sub/b.yml": jsonA, "d/c.Json": jsonB, "named": jsonA,
		"d/README.md": "a: b: c", "d/._a.yaml": "\x00\x05", "d/.git/x.yaml": plain,
		"d/metadata.json": `{"clusterName": "demo"}`, "d/hosts.yaml": "- one\n- two\n", "d/empty.yaml": "",
	})
	documents, skipped, err := manifest.Read("d", "named")
	if err != nil {
		t.Fatal(err)
	}
	var places []string
	for _, d := range documents {
		places = append(places, filepath.ToSlash(d.Where()))
	}
	if diff := cmp.Diff([]string{"d/a.YAML:1", "d/a.YAML:6", "d/c.Json:1", "d/sub/b.yml:1", "named:1"}, places); diff != "" {
		t.Errorf("documents (-want +got):\n%s", diff)
	}
	want := []string{"d/._a.yaml", "d/.git", "d/README.md", "d/empty.yaml", "d/hosts.yaml", "d/metadata.json"}
	if diff := cmp.Diff(want, skipped); diff != "" {
		t.Errorf("skipped (-want +got):\n%s", diff)
	}
}

func TestReadRefuses(t *testing.T) {
	enter(t, map[string]string{"d/broken.yaml": "a: b\nc: d: e", "notes.txt": "words", "huge.yaml": ""})
	if err := os.Truncate("huge.yaml", manifest.MaxSize+1); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"d":         "d/broken.yaml:2: not valid YAML",
		"notes.txt": "notes.txt:1: not a manifest",
		"huge.yaml": "huge.yaml: the file is larger than the limit",
		"absent":    "absent: no such file",
	} {
		if _, _, err := manifest.Read(path); exit.CodeOf(err) != exit.BadInput || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want bad input with %q", path, err, want)
		}
	}
}
